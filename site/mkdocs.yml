# MkDocs builds one empty page. What comes out is the Jinja template that every page extends.
site_name: Skillpress
plugins: []
theme:
  name: material
  custom_dir: shell
  font: false
  static_templates: [icons.css]
