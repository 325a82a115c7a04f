# Blocks pull requests that make a benchmark slower, and keeps results on the wick-data branch.
# To enforce the gate, make the job `gate` a required check.
name: wick

on:
  pull_request:
    # The label wick-accept lets a slowdown through, so a change of labels runs the gate again.
    # For other labels it only repeats its verdict. Do not skip it: that would count as a pass.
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
      # A label's run is in a group of its own: it is about the same commit as the run before it,
      # and a required check that is cancelled there blocks the merge.
      group: wick-gate-${{ github.ref }}-${{ github.event.label && github.run_id }}
      cancel-in-progress: true
    permissions:
      contents: read
      pull-requests: write # the comment
      statuses: write
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          persist-credentials: false
      - uses: ./ci/action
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
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          persist-credentials: false
      - uses: ./ci/action
        with:
          webhook-url: ${{ secrets.WICK_WEBHOOK_URL }}
          webhook-secret: ${{ secrets.WICK_WEBHOOK_SECRET }}
