{% set home = site.url ~ "/" if site.url else base %}
<?xml version="1.0" encoding="utf-8"?>
<feed xmlns="http://www.w3.org/2005/Atom">
  <id>{{ feed_id }}</id>
  <title>Changes to {{ site.title }}</title>
  <updated>{{ (changes[0].commit.time if changes else catalog.inputs.as_of) | moment }}</updated>
  <author><name>{{ site.title }}</name></author>
  <link rel="self" href="{{ home }}changes/feed.xml"/>
  <link href="{{ home }}changes/"/>
  {% for change in changes %}
  <entry>
    <id>urn:git:commit:{{ change.commit.id }}</id>
    <title>{{ change.commit.subject | one_line(160) }}</title>
    <updated>{{ change.commit.time | moment }}</updated>
    <author><name>{{ change.commit.author }}</name></author>
    <link href="{{ home }}changes/#{{ change.commit.id }}"/>
    <summary>
      {%- for label, changed in (("Added", change.added), ("Updated", change.updated)) if changed %}
      {{ label }}: {{ changed[:30] | map(attribute="id") | join(", ") }}{{ " and %d more" % (changed | length - 30) if changed[30:] }}.
      {% endfor -%}
    </summary>
  </entry>
  {% endfor %}
</feed>
