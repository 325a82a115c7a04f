# A step of action.yml, kept apart so that it is fetched only if it runs. See `prepare`.
name: download
description: Downloads reports.
inputs:
  pattern:
    description: Which artifacts.
  path:
    description: Where to put them.
  run-id:
    description: The run that saved them.
  github-token:
    description: Needed only for another run's.
runs:
  using: composite
  steps:
    - uses: actions/download-artifact@3e5f45b2cfb9172054b4087a40e8e0b5a5461e7c # v8.0.1
      with:
        pattern: ${{ inputs.pattern }}
        path: ${{ inputs.path }}
        run-id: ${{ inputs.run-id }}
        github-token: ${{ inputs.github-token }}
