# site.py adds the name, the folders, the navigation and the generated pages.
strict: true
validation:
  omitted_files: warn
  absolute_links: warn
  unrecognized_links: warn
  anchors: warn

theme:
  name: material
  font: false
  features:
    - content.code.copy
    - navigation.sections
    - navigation.tabs
    - navigation.top
    - search.highlight
    - toc.follow
  palette:
    - media: "(prefers-color-scheme: light)"
      scheme: default
      primary: custom
      toggle: {icon: material/weather-night, name: Dark colours}
    - media: "(prefers-color-scheme: dark)"
      scheme: slate
      primary: custom
      toggle: {icon: material/weather-sunny, name: Light colours}
extra:
  generator: false
extra_css: [assets/reference.css]

plugins:
  - search:
      # Flags, op names and C++ names are found by their parts.
      separator: '[\s\-,:!#=\[\]()"`/]+|\.(?!\d)|&[lg]t;'
      # No stop words: scf.for and arith.and are names.
      pipeline: []
  - offline

markdown_extensions:
  - admonition
  - pymdownx.highlight
  - pymdownx.superfences
  - toc: {permalink: true}
