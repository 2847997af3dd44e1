{% import "parts.txt" as part with context %}
<?xml version="1.0" encoding="utf-8"?>
<feed xmlns="http://www.w3.org/2005/Atom">
<title>Alerts for {{ user }}</title>
<id>{{ visit.links.base }}/#{{ user|urlencode }}</id>
<updated>{{ timestamp(visit.now) }}</updated>
<author><name>alertd</name></author>
{% for alert in alerts %}
<entry>
<id>{{ visit.links.base }}/stories/alert-{{ alert.id }}</id>
<title>{{ alert.match.interest }} on {{ alert.channel }}: {{ part.headline(alert)|forceescape }}</title>
<updated>{{ timestamp(alert.aired or visit.now) }}</updated>
<link href="{{ visit.links.to_alert(alert.id, user, visit.now) }}"/>
<summary type="text">{{ alert.quotes|join(" ", "text") }}</summary>
</entry>
{% endfor %}
</feed>
