# Publishes the dashboard on GitHub Pages. In the repository's settings, under Pages, set the
# source to "GitHub Actions". In another project, replace ./ci/action as in its wick workflow.
name: pages

on:
  # After results are recorded. A push to the data branch by a workflow starts no other workflow.
  workflow_run:
    workflows: [wick]
    types: [completed]
  workflow_dispatch:

permissions: {}

jobs:
  publish:
    # A run that found a regression has failed, and its results belong on the dashboard too.
    if: github.event_name == 'workflow_dispatch' || github.event.workflow_run.event == 'push'
    runs-on: ubuntu-24.04
    timeout-minutes: 20
    concurrency:
      group: pages
    permissions:
      contents: read
      pages: write
      id-token: write
    environment:
      name: github-pages
      url: ${{ steps.deploy.outputs.page_url }}
    steps:
      # The default branch, with all of its history and tags: they put the results in order.
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          ref: ${{ github.event.repository.default_branch }}
          fetch-depth: 0
      - uses: ./ci/action
        with:
          mode: install
      - run: wick sync
      - run: wick report --out "$RUNNER_TEMP/site"
      - uses: actions/upload-pages-artifact@fc324d3547104276b827a68afc52ff2a11cc49c9 # v5.0.0
        with:
          path: ${{ runner.temp }}/site
      - id: deploy
        uses: actions/deploy-pages@cd2ce8fcbc39b97be8ca5fce6e763baed58fa128 # v5.0.0
