<?xml version="1.0" encoding="utf-8"?>
<urlset xmlns="http://www.sitemaps.org/schemas/sitemap/0.9">
{% for page, commit in urls %}
<url><loc>{{ site.url }}/{{ page }}</loc>{% if commit %}<lastmod>{{ commit.time | moment }}</lastmod>{% endif %}</url>
{% endfor %}
</urlset>
