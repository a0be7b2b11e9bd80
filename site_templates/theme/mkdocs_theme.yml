extends: material
variant: classic # Zensical's name for Material's look
font: false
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
      icon: material/weather-night
      name: Switch to the dark scheme
  - media: "(prefers-color-scheme: dark)"
    scheme: slate
    primary: custom
    accent: custom
    toggle:
      icon: material/weather-sunny
      name: Switch to the light scheme
