"""A skill, parsed: its files, frontmatter, fields and Markdown."""
