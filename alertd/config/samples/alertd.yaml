# alertd's settings. Every key is optional, and paths are relative to this file.
# `alertd check` reports mistakes; a running daemon takes up changes by itself.

# timezone: Europe/Berlin             # of schedules and mails; by default this machine's

# Without `mail`, messages are saved to state/Maildir.
# mail:
#   host: smtp.example.org
#   security: starttls                # or tls, or none
#   from: alerts@example.org
#   user: alerts
#   password_file: smtp-password

# operator: admin@example.org         # told of dead streams, a full disk, undeliverable mail

# web:
#   listen: 127.0.0.1:8750
#   url: https://alertd.example.org   # what readers open; mails then carry links in place of clips

keep: {video: 7d, audio: 90d, transcripts: 365d}

channels:
# - name: World Radio
#   url: https://radio.example.org/live.mp3     # always on
# - name: Channel One
#   url: https://tv.example.org/live.m3u8
#   language: de
#   schedule: ["mon-fri 19:55-20:20", "sat,sun 23:30-00:30"]
