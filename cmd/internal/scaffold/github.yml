# Written by `canvass init github`. The caps come from a dry run; edit them freely.
[[- if not .Action]]
# PLACEHOLDER: replace OWNER/REPO@REF, in both jobs, with the repository that holds canvass.
[[- end]]
name: canvass

on:
  pull_request:
    # An edit can change the base, and a label can accept dismissals. Never skip the job for other
    # edits or labels, nor add a manual trigger, which would skip it too: a skipped check passes.
    types: [opened, synchronize, reopened, edited, labeled, unlabeled]
  merge_group:
  push:
    branches:
      - [[quote (branchFilter .Branch)]]
  schedule:
    - cron: "23 4 * * 1,4" # GitHub drops a cache that is idle for 7 days

permissions: {}

# A push cancels the run of the push before. A run that a label starts is in no other's group,
# since a newer run would replace it while it waits, and its acceptance would be lost. Nor is a
# re-run, which may be of an older push.
concurrency:
  group: canvass-${{ (github.event.action == 'labeled' || github.run_attempt != '1') && github.run_id || github.event.pull_request.number || github.ref }}
  cancel-in-progress: ${{ github.event.action == 'synchronize' }}

jobs:
  # The gate: it fails on new findings, and on code that could not be reviewed.
  change:
    if: github.event_name == 'pull_request' || github.event_name == 'merge_group'
    runs-on: ubuntu-latest
    # One at a time, since each reads and rewrites the same comments.
    concurrency:
      group: canvass-change-${{ github.event.pull_request.number || github.ref }}
      queue: max
    permissions:
      actions: read
      contents: read
      pull-requests: write # for the comment and the threads
      security-events: write # for code scanning
    steps:
      - uses: actions/checkout@v7
        with:
          # A pull request's base is the test merge's first parent. A queue's may be further back.
          fetch-depth: ${{ github.event_name == 'merge_group' && '0' || '2' }}
          persist-credentials: false
      - uses: [[quote (or .Action "OWNER/REPO@REF")]]
        with:
          api-key: ${{ secrets.[[.KeyVariable]] }}
          agent: [[.Agent]]
          model: [[quote .Model]]
          [[.Change.Flag]]: [[.Change.Amount]]
          on-incomplete: fail

  # The whole repository. Pull requests read this job's cache, so it needs the same model.
  default-branch:
    if: github.event_name != 'pull_request' && github.event_name != 'merge_group'
    runs-on: ubuntu-latest
    permissions:
      actions: read
      contents: read
      pull-requests: read # for the dismissals that were given by reply
      security-events: write # for code scanning
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - uses: [[quote (or .Action "OWNER/REPO@REF")]]
        with:
          api-key: ${{ secrets.[[.KeyVariable]] }}
          agent: [[.Agent]]
          model: [[quote .Model]]
          [[.Full.Flag]]: [[.Full.Amount]]
