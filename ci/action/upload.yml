# A step of action.yml, kept apart so that it is fetched only if it runs. See `prepare`.
name: upload
description: Uploads a report.
inputs:
  name:
    description: The artifact's name.
  path:
    description: The report's folder.
runs:
  using: composite
  steps:
    - if: always() # a regression has failed the job
      uses: actions/upload-artifact@bbbca2ddaa5d8feaa63e36b76fdaad77386f024f # v7.0.0
      with:
        name: ${{ inputs.name }}
        path: ${{ inputs.path }}
        overwrite: true # a job that is run again replaces its report
