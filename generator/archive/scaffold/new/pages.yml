name: Reports

on:
  pull_request:
  push:
    branches: [main]
  workflow_dispatch:

permissions:
  contents: read

jobs:
  build:
    runs-on: ubuntu-latest
    env:
      CREWRIFT_GEN_SOURCE: @SOURCE@
      NO_MKDOCS_2_WARNING: "1"
    defaults:
      run:
        working-directory: @FOLDER@
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - uses: actions/setup-python@v5
        with:
          python-version: "3.12"
      # crewrift-gen is on no package index: installing it by name would fetch a stranger's package, or nothing.
      - run: python -m pip install "$CREWRIFT_GEN_SOURCE"
      - run: crewrift-gen check
      - run: mkdocs build --strict --site-dir "$RUNNER_TEMP/site"
      - name: Attach the site to the pull request
        if: github.event_name == 'pull_request'
        uses: actions/upload-artifact@v4
        with:
          name: site
          path: ${{ runner.temp }}/site
          retention-days: 14
      - if: github.event_name != 'pull_request' && github.ref == 'refs/heads/main'
        uses: actions/upload-pages-artifact@v3
        with:
          path: ${{ runner.temp }}/site

  deploy:
    if: github.event_name != 'pull_request' && github.ref == 'refs/heads/main'
    needs: build
    runs-on: ubuntu-latest
    permissions:
      pages: write
      id-token: write
    concurrency:
      group: pages
    environment:
      name: github-pages
      url: ${{ steps.deployment.outputs.page_url }}
    steps:
      - id: deployment
        uses: actions/deploy-pages@v4
