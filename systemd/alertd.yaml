# A start for /etc/alertd/alertd.yaml. The folders are those that alertd.service provides.
state: /var/lib/alertd
models: /var/cache/alertd/models
profiles: /etc/alertd/profiles

# mail: {host: smtp.example.org, from: alerts@example.org, user: alerts}
# operator: admin@example.org

channels:
# - name: World Radio
#   url: https://radio.example.org/live.mp3
