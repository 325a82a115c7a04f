name: wick
description: Compares benchmarks with the base commit, blocks regressions, and keeps the history.

inputs:
  mode:
    description: >-
      `ci` does the right thing for the event. `merge` joins the shards of this run into one
      verdict. `notify` posts a fork's saved reports from a workflow_run job. `install` only puts
      wick on the PATH.
    default: ci
  token:
    description: The token for the comment, the status and git.
    default: ${{ github.token }}
  path:
    description: The folder that holds wick.yml, relative to the workspace.
    default: .
  config:
    description: A file to use in place of wick.yml.
  filter:
    description: Only the benchmarks that match one of these patterns, one on each line.
  name:
    description: Tells this configuration's comment, status and artifact from others.
  shard:
    description: I/N measures part I of N. A job with `mode` set to `merge` must follow.
  strict:
    description: Set to true to fail on every inconclusive verdict, however small its estimate.
    default: "false"
  server:
    description: The URL of a wick server that keeps the results, in place of the wick-data branch.
  project:
    description: The project on that server.
  server-token:
    description: A write token of that project. Pass it from a secret.
  webhook-url:
    description: Where to announce regressions. Pass it from a secret.
  webhook-secret:
    description: The key that signs announcements. Pass it from a secret.
  artifacts:
    description: >-
      Whether to upload and download reports. Off by default on GitHub Enterprise Server, which
      needs older artifact actions.
    default: ${{ github.server_url == 'https://github.com' || endsWith(github.server_url, '.ghe.com') }}
  cache:
    description: Whether to keep compiled objects and LFS files between jobs.
    default: "true"
  reports:
    description: For `merge` and `notify`, a folder of reports that you have downloaded yourself.

outputs:
  verdict:
    description: pass, regression, inconclusive or error.
    value: ${{ steps.wick.outputs.verdict }}
  regressions:
    description: How many results block.
    value: ${{ steps.wick.outputs.regressions }}
  base:
    description: The commit that was compared with.
    value: ${{ steps.wick.outputs.base }}
  head:
    description: The commit that was judged.
    value: ${{ steps.wick.outputs.head }}
  report:
    description: The path of report.json.
    value: ${{ steps.wick.outputs.report }}
  directory:
    description: The folder that holds report.json, report.md and report.html.
    value: ${{ steps.prepare.outputs.directory }}
  artifact:
    description: The name under which that folder is uploaded.
    value: ${{ steps.wick.outputs.artifact }}

runs:
  using: composite
  steps:
    - name: Prepare
      id: prepare
      shell: bash
      env:
        CHECKOUT: ${{ inputs.path }}
        HAS_WEBHOOK: ${{ inputs.webhook-url != '' }}
        HAS_SERVER: ${{ inputs.server-token != '' }}
        ANNOUNCES: ${{ inputs.mode == 'merge' || (inputs.mode == 'ci' && !inputs.shard) }}
        USES_ARTIFACTS: ${{ inputs.mode != 'install' && inputs.artifacts == 'true' }}
        CACHES: ${{ inputs.mode == 'ci' && inputs.cache == 'true' }}
        DEFAULT_BRANCH: ${{ github.event.repository.default_branch }}
        CONFIGURATION: ${{ inputs.name }}/${{ inputs.config }}/${{ inputs.filter }}
      run: bash "$GITHUB_ACTION_PATH/prepare"

    - name: Restore wick
      id: cache
      uses: actions/cache/restore@27d5ce7f107fe9357f9df03efb73ab90386fccae # v5.0.5
      with:
        path: ${{ steps.prepare.outputs.bin }}
        key: ${{ steps.prepare.outputs.key }}

    - name: Install wick
      shell: bash
      env:
        SOURCE: ${{ steps.prepare.outputs.source }}
        BIN: ${{ steps.prepare.outputs.bin }}
      run: bash "$GITHUB_ACTION_PATH/install" "$BIN" "$SOURCE"

    # Saved now: the automatic save needs a job that passes, and comes after the benchmarks' code.
    - name: Cache wick
      if: steps.cache.outputs.cache-hit != 'true'
      uses: actions/cache/save@27d5ce7f107fe9357f9df03efb73ab90386fccae # v5.0.5
      with:
        path: ${{ steps.prepare.outputs.bin }}
        key: ${{ steps.prepare.outputs.key }}

    - name: Download the shards
      if: inputs.mode == 'merge' && inputs.artifacts == 'true' && !inputs.reports
      uses: ./.wick/steps/download
      with:
        pattern: wick-shard-*
        path: ${{ steps.prepare.outputs.downloads }}
        run-id: ${{ github.run_id }}

    - name: Download the fork's reports
      if: inputs.mode == 'notify' && inputs.artifacts == 'true' && !inputs.reports
      uses: ./.wick/steps/download
      with:
        pattern: wick-report*
        path: ${{ steps.prepare.outputs.downloads }}
        run-id: ${{ github.event.workflow_run.id }}
        github-token: ${{ inputs.token }}

    - name: Restore the database
      if: steps.prepare.outputs.store-key
      uses: actions/cache/restore@27d5ce7f107fe9357f9df03efb73ab90386fccae # v5.0.5
      with:
        path: ${{ steps.prepare.outputs.store }}
        key: ${{ steps.prepare.outputs.store-key }}
        restore-keys: ${{ steps.prepare.outputs.store-prefix }}

    - name: Restore compiled objects
      if: steps.prepare.outputs.objects-key
      uses: actions/cache/restore@27d5ce7f107fe9357f9df03efb73ab90386fccae # v5.0.5
      with:
        path: ${{ steps.prepare.outputs.objects }}
        key: ${{ steps.prepare.outputs.objects-key }}
        restore-keys: ${{ steps.prepare.outputs.objects-prefix }}

    - name: Restore LFS files
      id: lfs
      if: steps.prepare.outputs.lfs-key
      uses: actions/cache/restore@27d5ce7f107fe9357f9df03efb73ab90386fccae # v5.0.5
      with:
        path: ${{ steps.prepare.outputs.lfs }}
        key: ${{ steps.prepare.outputs.lfs-key }}

    - name: Run wick
      id: wick
      if: inputs.mode != 'install'
      shell: bash
      env:
        GITHUB_TOKEN: ${{ inputs.token }}
        WICK_WEBHOOK_URL: ${{ inputs.webhook-url || env.WICK_WEBHOOK_URL }}
        WICK_WEBHOOK_SECRET: ${{ inputs.webhook-secret || env.WICK_WEBHOOK_SECRET }}
        WICK_TOKEN: ${{ inputs.server-token || env.WICK_TOKEN }}
        INPUT_MODE: ${{ inputs.mode }}
        INPUT_PATH: ${{ inputs.path }}
        INPUT_CONFIG: ${{ inputs.config }}
        INPUT_FILTER: ${{ inputs.filter }}
        INPUT_NAME: ${{ inputs.name }}
        INPUT_SHARD: ${{ inputs.shard }}
        INPUT_SERVER: ${{ inputs.server }}
        INPUT_PROJECT: ${{ inputs.project }}
        INPUT_STRICT: ${{ inputs.strict }}
        INPUT_REPORTS: ${{ inputs.reports || steps.prepare.outputs.downloads }}
        INPUT_OBJECTS: ${{ steps.prepare.outputs.objects }}
        INPUT_OUT: ${{ steps.prepare.outputs.directory }}
      # With exec, the signal that cancels a job reaches wick.
      run: exec bash "$GITHUB_ACTION_PATH/run"

    - name: Finish a status that was left pending
      if: always() && steps.prepare.outputs.directory
      shell: bash
      env:
        GITHUB_TOKEN: ${{ inputs.token }}
        DIRECTORY: ${{ steps.prepare.outputs.directory }}
      run: if [ -e "$DIRECTORY/pending" ]; then wick ci --finish --out "$DIRECTORY"; fi

    - name: Cache the database
      if: always() && steps.prepare.outputs.store-key && steps.wick.outputs.verdict
      uses: actions/cache/save@27d5ce7f107fe9357f9df03efb73ab90386fccae # v5.0.5
      with:
        path: ${{ steps.prepare.outputs.store }}
        key: ${{ steps.prepare.outputs.store-key }}

    - name: Cache compiled objects
      if: always() && steps.prepare.outputs.saves && steps.wick.outputs.verdict
      uses: actions/cache/save@27d5ce7f107fe9357f9df03efb73ab90386fccae # v5.0.5
      with:
        path: ${{ steps.prepare.outputs.objects }}
        key: ${{ steps.prepare.outputs.objects-key }}

    - name: Cache LFS files
      if: >-
        always() && steps.prepare.outputs.saves && steps.wick.outputs.verdict &&
        steps.prepare.outputs.lfs-key && steps.lfs.outputs.cache-hit != 'true'
      uses: actions/cache/save@27d5ce7f107fe9357f9df03efb73ab90386fccae # v5.0.5
      with:
        path: ${{ steps.prepare.outputs.lfs }}
        key: ${{ steps.prepare.outputs.lfs-key }}

    - name: Upload the report
      if: always() && inputs.artifacts == 'true' && steps.wick.outputs.artifact
      uses: ./.wick/steps/upload
      with:
        name: ${{ steps.wick.outputs.artifact }}
        path: ${{ steps.prepare.outputs.directory }}
