# The gate, split over three machines. Use these two jobs in place of `gate` in wick.yml, and make
# `gate` the required check.
name: wick

on:
  pull_request:
    types: [opened, synchronize, reopened, labeled, unlabeled]
  merge_group:

permissions: {}

concurrency:
  group: wick-gate-${{ github.ref }}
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
      statuses: read # what the label covers, if there is no comment
    steps:
      - uses: actions/checkout@v7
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
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - uses: ./.github/actions/wick
        with:
          mode: merge
          webhook-url: ${{ secrets.WICK_WEBHOOK_URL }} # optional
          webhook-secret: ${{ secrets.WICK_WEBHOOK_SECRET }} # optional
