name: test

on:
  pull_request:
  merge_group:
  push:
    branches: [main]

permissions:
  contents: read

concurrency:
  group: test-${{ github.event.pull_request.number || github.sha }}
  cancel-in-progress: true

jobs:
  test:
    runs-on: ubuntu-24.04
    timeout-minutes: 120
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          fetch-depth: 0 # the root's clone is fetched from this one
          persist-credentials: false
      # The tests run in Debian 12. Ubuntu's clang-format lays code out differently, and its
      # Chromium is a snap.
      - run: |
          sudo apt-get update
          sudo apt-get install --yes debootstrap debian-archive-keyring
          sudo ci/bare-root "$RUNNER_TEMP/root" bootstrap
      - name: Add actionlint, which Debian lacks
        run: |
          CGO_ENABLED=0 GOBIN=$RUNNER_TEMP go install github.com/rhysd/actionlint/cmd/actionlint@v1.7.12
          sudo install "$RUNNER_TEMP/actionlint" "$RUNNER_TEMP/root/usr/bin/"
      - run: sudo ci/bare-root "$RUNNER_TEMP/root" test
