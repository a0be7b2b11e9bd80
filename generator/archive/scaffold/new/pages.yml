name: Reports

on:
  pull_request:
  push:
  workflow_dispatch:

permissions:
  contents: read

# One run of a branch at a time, from start to end, so that a slow build of an older commit cannot deploy over a newer.
concurrency:
  group: reports-${{ github.ref }}

jobs:
  build:
    # Of all pushes, only those to the default branch are built, whatever its name.
    if: github.event_name != 'push' || github.ref == format('refs/heads/{0}', github.event.repository.default_branch)
    runs-on: ubuntu-latest
    env:
      CREWRIFT_GEN_SOURCE: @SOURCE@
      NO_MKDOCS_2_WARNING: "1"
    defaults:
      run:
        working-directory: @FOLDER@
    steps:
      - uses: actions/checkout@v6
        with:
          persist-credentials: false
          fetch-depth: 0 # a verdict that was typed into a reasons file is dated by the history
      - uses: actions/setup-python@v6
        with:
          python-version: "3.12"
      # crewrift-gen is on no package index: installing it by name would fetch a stranger's package, or nothing.
      - run: python -m pip install "$CREWRIFT_GEN_SOURCE"
      - run: crewrift-gen check
      - name: Keep finished pages between runs
        uses: actions/cache@v6
        with:
          path: ~/.cache/crewrift-gen
          # A saved cache never changes, so each commit saves its own, and starts from the latest.
          key: crewrift-gen-${{ github.sha }}
          restore-keys: crewrift-gen-
      - run: mkdocs build --strict --site-dir "$RUNNER_TEMP/site"
      - name: Attach the site to this run, for those who can read the repository
        if: github.event_name == 'pull_request' || github.event.repository.private
        uses: actions/upload-artifact@v7
        with:
          name: site
          path: ${{ runner.temp }}/site
          retention-days: 14
      - if: github.event_name != 'pull_request'
        uses: actions/upload-pages-artifact@v5
        with:
          path: ${{ runner.temp }}/site

  deploy:
    # Anyone can read a Pages site, even a private repository's, except on Enterprise Cloud. So a private repository
    # publishes only once you set its Actions variable CREWRIFT_PUBLISH to true.
    if: >-
      github.event_name != 'pull_request'
      && github.ref == format('refs/heads/{0}', github.event.repository.default_branch)
      && (!github.event.repository.private || vars.CREWRIFT_PUBLISH == 'true')
    needs: build
    runs-on: ubuntu-latest
    permissions:
      pages: write
      id-token: write
    environment:
      name: github-pages
      url: ${{ steps.deployment.outputs.page_url }}
    steps:
      - id: deployment
        uses: actions/deploy-pages@v5
