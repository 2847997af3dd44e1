# The profile that `make demo` uses.
email: newsroom@example.org
interests:
  - name: Our university
    mentions: [Kowalczyk, Ingrid Halvorsen]     # the recogniser misspells one; the other is only on the screen
  - name: Pay disputes
    about: strikes and disputes over wages
  - name: Chess
    query: chess NEAR/10 (title OR champion*) AND NOT computer
  - name: Ferries
    mentions: ferry                             # in the ticker
