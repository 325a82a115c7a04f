# The gate, split over three machines. Use these two jobs in place of `gate` in wick.yml, and make
# `gate` the required check.
name: wick

on:
  pull_request:
    types: [opened, synchronize, reopened, labeled, unlabeled]
  merge_group:

permissions: {}

concurrency:
  # A label's run is in a group of its own, or it could leave the required check cancelled.
  group: wick-gate-${{ github.ref }}-${{ github.event.label && github.run_id }}
  cancel-in-progress: true

jobs:
  measure:
    if: github.event_name != 'push'
    runs-on: ubuntu-24.04
    timeout-minutes: 60
    strategy:
      fail-fast: false # a shard that finds a regression must not cancel the others
      matrix:
        shard: [1/3, 2/3, 3/3]
    permissions:
      contents: read
      pull-requests: read # the labels
      statuses: read # the verdict to repeat for another label
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          persist-credentials: false
      - uses: ./.github/actions/wick
        with:
          shard: ${{ matrix.shard }}

  gate:
    needs: measure
    if: always() && github.event_name != 'push' # a skipped required check counts as passed
    runs-on: ubuntu-24.04
    timeout-minutes: 20
    permissions:
      contents: read
      pull-requests: write
      statuses: write
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          persist-credentials: false
      - uses: ./.github/actions/wick
        with:
          mode: merge
          webhook-url: ${{ secrets.WICK_WEBHOOK_URL }} # optional
          webhook-secret: ${{ secrets.WICK_WEBHOOK_SECRET }} # optional
