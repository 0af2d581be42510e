# A scan on four pods that share a cache on S3. The secret "canvass" holds ANTHROPIC_API_KEY,
# AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY. Replace IMAGE with one that has canvass, git and sh.
# Once the job has ended, run the same scan without --part for the report.
apiVersion: batch/v1
kind: Job
metadata:
  name: canvass
spec:
  completionMode: Indexed
  completions: 4
  parallelism: 4
  backoffLimitPerIndex: 1 # a second try pays only for what the first left
  template:
    spec:
      restartPolicy: Never
      containers:
        - name: part
          image: IMAGE
          envFrom: [{secretRef: {name: canvass}}]
          env:
            - {name: REPOSITORY, value: CLONE_URL}
            - {name: COMMIT, value: COMMIT_ID} # every pod must scan the same one
            - {name: CANVASS_CACHE, value: "s3://BUCKET/canvass"}
            - {name: CANVASS_MODEL, value: sonnet}
            - {name: CANVASS_MAX_USD, value: "25"} # for each pod
          command:
            - sh
            - -ec
            - |
              work=$(mktemp -d)
              cd "$work"
              git init -q .
              git fetch -q --depth 1 "$REPOSITORY" "${COMMIT:?}"
              git checkout -q FETCH_HEAD
              canvass scan --part "$(expr "$JOB_COMPLETION_INDEX" + 1)/4"
