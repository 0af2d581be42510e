# The gate on Bedrock and on Vertex. Take its steps into the workflow that `canvass init github` writes.
on: pull_request

jobs:
  bedrock:
    runs-on: ubuntu-latest
    permissions: {actions: read, contents: read, id-token: write, pull-requests: write, security-events: write}
    steps:
      - uses: actions/checkout@v7
        with: {fetch-depth: 2, persist-credentials: false}
      - uses: aws-actions/configure-aws-credentials@v6
        with:
          role-to-assume: ${{ vars.AWS_ROLE }} # it needs bedrock:InvokeModel and bedrock:InvokeModelWithResponseStream
          aws-region: us-east-1
      - uses: OWNER/REPO@REF
        with:
          agent: bedrock
          model: us.anthropic.claude-sonnet-5-6

  vertex:
    runs-on: ubuntu-latest
    permissions: {actions: read, contents: read, id-token: write, pull-requests: write, security-events: write}
    steps:
      - uses: actions/checkout@v7
        with: {fetch-depth: 2, persist-credentials: false}
      - uses: google-github-actions/auth@v3
        with:
          workload_identity_provider: ${{ vars.GOOGLE_PROVIDER }}
          service_account: ${{ vars.GOOGLE_ACCOUNT }} # it needs roles/aiplatform.user
      - uses: OWNER/REPO@REF
        env:
          ANTHROPIC_VERTEX_PROJECT_ID: ${{ vars.GOOGLE_PROJECT }}
        with:
          agent: vertex
          model: claude-sonnet-5-6
