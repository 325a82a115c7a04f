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
      - uses: actions/checkout@v7
        with:
          ref: ${{ github.event.repository.default_branch }}
          fetch-depth: 0
      - uses: ./ci/action
        with:
          mode: install
      - run: wick sync
      - run: wick report --out "$RUNNER_TEMP/site"
      - uses: actions/upload-pages-artifact@v5
        with:
          path: ${{ runner.temp }}/site
      - id: deploy
        uses: actions/deploy-pages@v5
