# Both hooks scan a commit and not the work tree, which may hold more or less than git
# is about to record or send. They accept dismissals, since the author is the one who
# runs them, and they always run, since a change that only deletes names no file.
- id: canvass
  name: canvass
  description: Review what is about to be committed.
  # write-tree reads the index that git names for this commit, as `commit -a` and `commit PATH` need.
  entry: |
    sh -ec '
      tree=$(git write-tree)
      staged=$(git -c user.name=canvass -c user.email=canvass commit-tree --no-gpg-sign -m staged "$tree")
      if git rev-parse -q --verify HEAD >/dev/null; then gate=--base=HEAD; else gate=--fail-on=high; fi
      exec canvass scan --rev "$staged" "$gate" --accept-dismissals "$@"' canvass
  language: golang
  pass_filenames: false
  always_run: true
  stages: [pre-commit]
- id: canvass-push
  name: canvass
  description: Review the commits that are about to be pushed.
  entry: |
    sh -c 'exec canvass scan --rev "${PRE_COMMIT_TO_REF:-HEAD}" --base "${PRE_COMMIT_FROM_REF:-auto}" --accept-dismissals "$@"' canvass
  language: golang
  pass_filenames: false
  always_run: true
  stages: [pre-push]
