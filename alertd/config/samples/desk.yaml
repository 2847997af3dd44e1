# A profile: one reader and what they watch. The file's name is the profile's.
email: desk@example.org

# timezone: Europe/London
# deliver: [instant, daily 07:00]     # or story, hourly, weekly mon 07:00, monthly 1 07:00
# quiet_hours: 22:00-07:00            # mail is held, never dropped

interests:                            # each is an alert of its own
  - name: Nobel Prize
    mentions: Nobel Prize
  - name: Azerbaijan
    mentions: [Azerbaijan, Baku]      # any of them, also where the transcript misspells them

#   - name: Rail
#     query: '"high speed" NEAR/5 rail* AND NOT model'
#   - name: Courts
#     topics: [crime]
#     exclude: [football]
#   - name: Vaccine research
#     about: new vaccines and their trials
