name: canvass
description: Review a pull request or a whole repository with agents, and pay only for what changed.

inputs:
  api-key:
    description: The key of the agent's provider. Without one, only exact rules run and the rest is "not reviewed".
  agent:
    description: anthropic, openai, bedrock, vertex or exec:COMMAND. A cloud takes its credentials from the job, and no api-key.
    default: anthropic
  model:
    description: The model. It is part of every cache key, so pin it, and give every job the same.
  max-usd:
    description: Stop after spending this much. The default is 10.
  max-tokens:
    description: Stop after this many tokens. It is the cap for a model whose price is not known.
  scan:
    description: The scans to run, one a line. The default is the repository's, or security.
  policy:
    description: A folder of scans and lessons that the repository cannot weaken, such as a checkout of another repository.
  import:
    description: Other scanners' SARIF files, one a line, whose alerts are verified.
  like:
    description: A commit that fixed a bug, to look for others like it. It must be in the clone, with its parent.
  path:
    description: The folder to scan.
    default: .
  base:
    description: A revision, auto or none. The default is auto for pull requests and merge queues, and otherwise none.
  fail-on:
    description: The lowest severity that fails the job. The default is the scan's own, or else high with a base and none without.
  on-incomplete:
    description: fail or warn, when something could not be reviewed. Findings that fail the gate fail the job either way.
    default: fail
  accept-label:
    description: The label with which a maintainer accepts a pull request's dismissals, as of that commit.
    default: canvass:accept
  comment:
    description: Whether to keep a comment on the pull request up to date.
    default: "true"
  threads:
    description: Whether each new finding gets a thread, in which someone who can push may dismiss it.
    default: "true"
  sarif:
    description: Whether to upload a whole report to code scanning.
    default: "true"
  name:
    description: Keeps this job's comments and cache apart from those of another canvass job.
    default: default
  token:
    description: The token that reads pull requests and writes the comments.
    default: ${{ github.token }}

outputs:
  outcome:
    description: passed, failed (findings fail the gate), incomplete, or error (there is no report).
    value: ${{ steps.scan.outputs.outcome }}
  report:
    description: The path of the JSON report.
    value: ${{ steps.scan.outputs.report }}

runs:
  using: composite
  steps:
    # The programs are built once for each version of this checkout.
    - id: source
      shell: bash
      run: |
        digest=$(find "$GITHUB_ACTION_PATH" -name .git -prune -o -type f -print | LC_ALL=C sort | git hash-object --no-filters --stdin-paths | git hash-object --stdin)
        echo "digest=$digest" >>"$GITHUB_OUTPUT"
    - id: built
      uses: actions/cache/restore@v6
      with:
        path: ${{ runner.temp }}/canvass/bin
        key: canvass-bin-${{ runner.os }}-${{ runner.arch }}-${{ steps.source.outputs.digest }}
    - if: steps.built.outputs.cache-hit != 'true'
      uses: actions/setup-go@v6
      with:
        go-version-file: ${{ github.action_path }}/go.mod
        cache: false
    - id: build
      if: steps.built.outputs.cache-hit != 'true'
      shell: bash
      run: go build -C "$GITHUB_ACTION_PATH" -buildvcs=false -o "$RUNNER_TEMP/canvass/bin/" ./cmd/canvass ./action
      env:
        CGO_ENABLED: "0"
        GOWORK: "off"
    - if: steps.built.outputs.cache-hit != 'true'
      uses: actions/cache/save@v6
      with:
        path: ${{ runner.temp }}/canvass/bin
        key: ${{ steps.built.outputs.cache-primary-key }}

    # Caches merge by copying, so a pull request gets the default branch's newest
    # results as well as those of its own earlier pushes.
    - id: branch-cache
      uses: actions/cache/restore@v6
      with:
        path: ${{ runner.temp }}/canvass/results
        key: canvass-branch-${{ inputs.name }}@${{ github.run_id }}-${{ github.run_attempt }}
        restore-keys: canvass-branch-${{ inputs.name }}@
    - id: pull-cache
      if: github.event.pull_request
      uses: actions/cache/restore@v6
      with:
        path: ${{ runner.temp }}/canvass/results
        key: canvass-pull-${{ inputs.name }}@${{ github.run_id }}-${{ github.run_attempt }}
        restore-keys: canvass-pull-${{ inputs.name }}@

    - id: scan
      shell: bash
      run: exec "$RUNNER_TEMP/canvass/bin/action"
      env:
        INPUT_API_KEY: ${{ inputs.api-key }}
        INPUT_AGENT: ${{ inputs.agent }}
        INPUT_MODEL: ${{ inputs.model }}
        INPUT_MAX_USD: ${{ inputs.max-usd }}
        INPUT_MAX_TOKENS: ${{ inputs.max-tokens }}
        INPUT_SCAN: ${{ inputs.scan }}
        INPUT_POLICY: ${{ inputs.policy }}
        INPUT_IMPORT: ${{ inputs.import }}
        INPUT_LIKE: ${{ inputs.like }}
        INPUT_PATH: ${{ inputs.path }}
        INPUT_BASE: ${{ inputs.base }}
        INPUT_FAIL_ON: ${{ inputs.fail-on }}
        INPUT_ON_INCOMPLETE: ${{ inputs.on-incomplete }}
        INPUT_ACCEPT_LABEL: ${{ inputs.accept-label }}
        INPUT_COMMENT: ${{ inputs.comment }}
        INPUT_THREADS: ${{ inputs.threads }}
        INPUT_SARIF: ${{ inputs.sarif }}
        INPUT_NAME: ${{ inputs.name }}
        INPUT_TOKEN: ${{ inputs.token }}

    # What was paid for is kept, even if the job failed or was cancelled.
    - if: always() && steps.scan.outputs.save == 'true'
      uses: actions/cache/save@v6
      with:
        path: ${{ runner.temp }}/canvass/results
        key: ${{ steps.pull-cache.outputs.cache-primary-key || steps.branch-cache.outputs.cache-primary-key }}

    # Code scanning may be off for the repository; then the annotations stand in.
    - id: upload
      if: ${{ !cancelled() && steps.scan.outputs.sarif }}
      continue-on-error: true
      uses: github/codeql-action/upload-sarif@v4
      with:
        sarif_file: ${{ steps.scan.outputs.sarif }}
    - id: annotate
      if: ${{ !cancelled() && steps.scan.outputs.annotations && steps.upload.outcome != 'success' }}
      shell: bash
      run: cat "$ANNOTATIONS"
      env:
        ANNOTATIONS: ${{ steps.scan.outputs.annotations }}
