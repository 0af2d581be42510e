# Written by `canvass init github`. It runs the gate again when someone who can push replies
# "/canvass dismiss REASON", since a run that a comment starts counts as no required check.
# Delete this file if you would rather press "Re-run" yourself.
name: canvass reply

on:
  pull_request_review_comment:
    types: [created, edited, deleted]

permissions: {}

jobs:
  rerun:
    if: >-
      github.event.pull_request.state == 'open' && github.event.pull_request.head.repo.full_name == github.repository &&
      (startsWith(github.event.comment.body, '/canvass dismiss') || startsWith(github.event.changes.body.from, '/canvass dismiss'))
    runs-on: ubuntu-latest
    timeout-minutes: 60
    concurrency:
      group: canvass-reply-${{ github.event.pull_request.number }}
      queue: max
    permissions:
      actions: write # this job checks out no code, and has no key
    steps:
      - shell: bash
        env:
          TOKEN: ${{ github.token }}
          SENDER: ${{ github.event.sender.login }}
          COMMIT: ${{ github.event.pull_request.head.sha }}
        run: |
          api() { curl -fsSg -H "Authorization: Bearer $TOKEN" "$GITHUB_API_URL/repos/$GITHUB_REPOSITORY/$1" "${@:2}"; }
          permission=$(api "collaborators/$SENDER/permission" | jq -r .permission)
          [[ $permission == admin || $permission == write ]] || exit 0
          while :; do
            run=$(api "actions/workflows/canvass.yml/runs?event=pull_request&head_sha=$COMMIT&per_page=1" | jq -e '.workflow_runs[0]')
            [[ $(jq -r .status <<<"$run") != completed ]] || break
            sleep 20
          done
          api "actions/runs/$(jq .id <<<"$run")/rerun" -X POST
