site_name: Crewrift reports
# site_url: https://OWNER.github.io/REPOSITORY/
# repo_url: https://github.com/OWNER/REPOSITORY   # gives each reason an "edit" link
docs_dir: content

theme:
  name: crewrift
  custom_dir: site_templates/theme

# Reports are reached through the indexes. A nav that listed them would be rendered into every page.
nav:
  - Latest: index.md
  - Batches: batches/index.md
  - A/B runs: ab/index.md
  - Policies: policies/index.md
  - Glossary: report-assets/glossary.md
not_in_nav: |
  /batches/
  /ab/
  /policies/

plugins:
  - crewrift

markdown_extensions:
  - tables
  - toc

extra:
  crewrift:
    policy: crewborg # the subject when --policy is not given
    hosted_fonts: false # true loads the fonts from Google
    # full_reports: 200 # older reports keep only their shortlisted and annotated episode pages
    # expand_replay: expand_replay # the game's program that turns a replay into events
    # metrics: # your own, from each episode's metrics.json
    #   follows: {label: Times followed, role: crew, direction: lower}
