# The profile that `make demo` uses.
email: newsroom@example.org
interests:
  - name: Our university
    mentions: [Nobel Prize, Ingrid Halvorsen]   # the name is only on the screen
  - name: Pay disputes
    about: strikes and disputes over wages
  - name: Chess
    query: chess NEAR/10 (title OR champion*) AND NOT computer
  - name: Baku
    mentions: Baku                              # which the transcript misspells
  - name: Ferries
    mentions: ferry                             # in the ticker
