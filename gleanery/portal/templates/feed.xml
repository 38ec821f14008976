<?xml version="1.0" encoding="utf-8"?>
<feed xmlns="http://www.w3.org/2005/Atom">
  <id>{{ view.absolute(view.changed()) }}</id>
  <title>{{ title }} · Gleanery</title>
  <updated>{{ updated.isoformat() }}</updated>
  <link rel="self" href="{{ view.absolute(view.changed()) }}"/>
  <link href="{{ view.absolute(page) }}"/>
  {% for entry in entries %}
  <entry>
    <id>urn:gleanery:{{ entry.id | urlencode }}</id>
    <title>{{ entry.title }}</title>
    <updated>{{ (entry.at or updated).isoformat() }}</updated>
    <author><name>{{ entry.author or "Gleanery" }}</name></author>
    <link href="{{ entry.address if entry.address is web_address else view.absolute(entry.address) }}"/>
    {% if entry.source is web_address %}
    <link rel="via" href="{{ entry.source }}"/>
    {% endif %}
    <summary>{{ entry.summary }}</summary>
  </entry>
  {% endfor %}
</feed>
