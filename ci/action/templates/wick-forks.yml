# A pull request from a fork gets a read-only token, so its gate cannot comment. This workflow
# posts the report that the gate saved. It can write, so it must never check out or run the
# fork's code.
name: wick-forks

on:
  workflow_run:
    workflows: [wick]
    types: [completed]

permissions: {}

jobs:
  post:
    if: >-
      github.event.workflow_run.event == 'pull_request' &&
      github.event.workflow_run.conclusion != 'cancelled' &&
      github.event.workflow_run.conclusion != 'action_required' &&
      github.event.workflow_run.head_repository.full_name != github.repository
    runs-on: ubuntu-24.04
    timeout-minutes: 20
    permissions:
      actions: read # the saved report
      contents: read # the Action
      pull-requests: write
      statuses: write
    steps:
      # With no `ref`, this is the default branch, which holds the Action.
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          persist-credentials: false
      - uses: ./.github/actions/wick
        with:
          mode: notify
