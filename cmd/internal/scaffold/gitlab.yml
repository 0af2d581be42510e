# Written by `canvass init gitlab`. The caps come from a dry run; edit them freely.
[[- if not .CloneURL]]
# PLACEHOLDER: replace CLONE_URL with the address of the repository that holds canvass.
[[- end]]

# canvass-gitlab is `canvass scan`, which with CANVASS_GITLAB_TOKEN also writes comments and reads replies.
.canvass:
  stage: test
  image: golang:1.26
  needs: []
  inherit:
    default: [tags]
  variables:
    GIT_DEPTH: "0" # the base may be any number of commits back
    CANVASS_SOURCE: [[quote (or .CloneURL "CLONE_URL")]]
    CANVASS_SOURCE_REF: [[quote .Ref]]
    CANVASS_MODEL: [[quote .Model]]
    CANVASS_CACHE: .canvass-cache # GitLab caches only what is inside the project's folder
  before_script:
    - source=$(mktemp -d)
    - git init -q "$source"
    - git -C "$source" fetch -q --depth 1 -- "$CANVASS_SOURCE" "$CANVASS_SOURCE_REF"
    - git -C "$source" checkout -q FETCH_HEAD
    - go build -C "$source" -o bin/ ./cmd/canvass ./action/canvass-gitlab
    - export PATH="$source/bin:$PATH"
  artifacts:
    when: always
    paths: [canvass.html, canvass.json]
    reports:
      codequality: canvass-code-quality.json

# The gate: it fails on new findings (exit 1), and on code that could not be reviewed (exit 3).
canvass-change:
  extends: .canvass
  interruptible: true
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event"
  cache:
    - {key: canvass-shared, paths: [.canvass-cache], unprotect: true, policy: pull}
    - {key: canvass-mr-$CI_MERGE_REQUEST_IID, paths: [.canvass-cache], when: always}
  script:
    # A fork has no key, and its change is then reported as not reviewed.
    - if [ -n "${[[.KeyVariable]]:-}" ]; then agent=[[.Agent]]; else agent=none; fi
    - canvass-gitlab --agent "$agent" --base auto --[[.Change.Flag]] [[.Change.Amount]] --output gitlab=canvass-code-quality.json --output canvass.html --output canvass.json

# The whole repository. It trusts only its own, protected cache, and leaves a copy for merge requests.
canvass-default-branch:
  extends: .canvass
  resource_group: canvass
  rules:
    - if: $CI_COMMIT_BRANCH == $CI_DEFAULT_BRANCH
  cache:
    - {key: canvass-default-branch, paths: [.canvass-cache], when: always}
    - {key: canvass-shared, paths: [.canvass-cache], unprotect: true, policy: push, when: always}
  script:
    - canvass-gitlab --agent [[.Agent]] --[[.Full.Flag]] [[.Full.Amount]] --output gitlab=canvass-code-quality.json --output canvass.html --output canvass.json
