# A scan on four machines that share a cache on S3. Save it under .github/workflows/, and
# replace CLONE_URL with the address of canvass and BUCKET with yours.
name: canvass
on:
  schedule: [{cron: '0 3 * * *'}]
  workflow_dispatch:
permissions:
  contents: read
env:
  CANVASS_CACHE: s3://BUCKET/canvass
  CANVASS_MODEL: sonnet
  CANVASS_MAX_USD: 25 # for each machine

jobs:
  build:
    runs-on: ubuntu-latest
    steps:
      - run: git clone --depth 1 CLONE_URL canvass
      - uses: actions/setup-go@v6
        with: {go-version-file: canvass/go.mod, cache: false}
      - run: CGO_ENABLED=0 go build -C canvass -o ../bin/canvass ./cmd/canvass
      - uses: actions/upload-artifact@v4
        with: {name: canvass, path: bin/canvass}

  part:
    needs: build
    runs-on: ubuntu-latest
    continue-on-error: true # the report job does what a lost part left undone
    strategy:
      fail-fast: false
      matrix: {part: [1, 2, 3, 4]}
    steps:
      - uses: actions/checkout@v7
        with: {persist-credentials: false}
      - uses: actions/download-artifact@v4
        with: {name: canvass, path: '${{ runner.temp }}'}
      - run: chmod +x "$RUNNER_TEMP/canvass" && "$RUNNER_TEMP/canvass" scan --part "$PART/4"
        env:
          PART: ${{ matrix.part }}
          ANTHROPIC_API_KEY: ${{ secrets.ANTHROPIC_API_KEY }}
          AWS_ACCESS_KEY_ID: ${{ secrets.AWS_ACCESS_KEY_ID }}
          AWS_SECRET_ACCESS_KEY: ${{ secrets.AWS_SECRET_ACCESS_KEY }}

  report:
    needs: part
    runs-on: ubuntu-latest
    permissions:
      contents: read
      security-events: write
    steps:
      - uses: actions/checkout@v7
        with: {persist-credentials: false}
      - uses: actions/download-artifact@v4
        with: {name: canvass, path: '${{ runner.temp }}'}
      - run: chmod +x "$RUNNER_TEMP/canvass" && "$RUNNER_TEMP/canvass" scan --output canvass.sarif
        env:
          ANTHROPIC_API_KEY: ${{ secrets.ANTHROPIC_API_KEY }}
          AWS_ACCESS_KEY_ID: ${{ secrets.AWS_ACCESS_KEY_ID }}
          AWS_SECRET_ACCESS_KEY: ${{ secrets.AWS_SECRET_ACCESS_KEY }}
      - uses: github/codeql-action/upload-sarif@v4
        if: ${{ !cancelled() }} # also when the gate fails, or the scan is incomplete
        with: {sarif_file: canvass.sarif}
