extends: material
variant: classic # Zensical's name for Material's look
font: false
search_index_only: true # or MkDocs' own search plugin, if it is listed, adds a script that needs another theme
favicon: assets/crewrift/icon.svg
logo: assets/crewrift/icon.svg
features:
  - navigation.tabs
palette:
  - media: "(prefers-color-scheme: light)"
    scheme: default
    primary: custom
    accent: custom
    toggle:
      icon: crewrift/moon
      name: Switch to the dark scheme
  - media: "(prefers-color-scheme: dark)"
    scheme: slate
    primary: custom
    accent: custom
    toggle:
      icon: crewrift/sun
      name: Switch to the light scheme
