# `make docs` builds this into build/site. The site loads nothing from other hosts.
site_name: restride
site_description: Fast image preprocessing and postprocessing for model inference, in Python
site_dir: build/site
use_directory_urls: false
strict: true
hooks: [docs/site/hooks.py]
exclude_docs: "*.py"
extra_css: [site/style.css]

theme:
  name: material
  font: false
  features: [content.code.copy, navigation.footer, navigation.sections, search.highlight]
  palette:
    - { media: "(prefers-color-scheme: light)", scheme: default, primary: blue grey }
    - { media: "(prefers-color-scheme: dark)", scheme: slate, primary: blue grey }

plugins:
  - search:
      # Quotes and brackets part words too, so that "dfl" and rs.Resize(640) are found.
      separator: '[\s\-,:;=!?()\[\]"''`/]+|\.(?!\d)'

markdown_extensions:
  - attr_list
  - def_list
  - md_in_html
  - pymdownx.highlight
  - pymdownx.superfences
  - toc:
      permalink: true
      toc_depth: 3
      # These are the anchors that GitHub makes.
      slugify: !!python/object/apply:pymdownx.slugs.slugify { kwds: { case: lower } }

validation:
  omitted_files: warn
  absolute_links: warn
  unrecognized_links: warn
  anchors: warn

not_in_nav: |
  example-*.md
  license.md

nav:
  - Overview: index.md
  - start.md
  - Guides:
      - convert.md
      - resize.md
      - yuv.md
      - warps.md
      - processors.md
      - detections.md
      - Other outputs: outputs.md
      - colour.md
      - layouts.md
      - strided-slice.md
      - recipes.md
      - From ONE, NNAPI or ACL: counterparts.md
  - Reference:
      - api.md
      - memory.md
      - arithmetic.md
      - performance.md
      - platforms.md
      - changelog.md
  - Internals:
      - code.md
      - primitives.md
      - contributing.md
