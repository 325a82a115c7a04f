# Blocks pull requests that make a benchmark slower, and keeps results on the wick-data branch.
# To enforce the gate, make the job `gate` a required check.
name: wick

on:
  pull_request:
    # The label wick-accept lets a slowdown through, so a change of labels runs the gate again.
    # Do not skip the job for other labels: a skipped required check counts as passed.
    types: [opened, synchronize, reopened, labeled, unlabeled]
  merge_group:
  push:
    branches: ["main"]
    tags: ["v*"]

permissions: {}

jobs:
  gate:
    if: github.event_name != 'push'
    runs-on: ubuntu-24.04
    timeout-minutes: 60
    concurrency:
      group: wick-gate-${{ github.ref }}
      cancel-in-progress: true
    permissions:
      contents: read
      pull-requests: write # the comment
      statuses: write
    steps:
      # A sparse checkout must include .github, and one with a `path` moves a local Action there.
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      # Install what your build needs here, and in the job below.
      - uses: ./.github/actions/wick
        with:
          webhook-url: ${{ secrets.WICK_WEBHOOK_URL }} # optional
          webhook-secret: ${{ secrets.WICK_WEBHOOK_SECRET }} # optional

  # No concurrency group here: it would drop pushes that wait, and they are safe side by side.
  record:
    if: github.event_name == 'push'
    runs-on: ubuntu-24.04
    timeout-minutes: 180
    permissions:
      contents: write # the wick-data branch
      pull-requests: read # whether a merged slowdown was accepted by label
      statuses: write
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - uses: ./.github/actions/wick
        with:
          webhook-url: ${{ secrets.WICK_WEBHOOK_URL }}
          webhook-secret: ${{ secrets.WICK_WEBHOOK_SECRET }}
