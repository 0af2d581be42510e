version: 2
project_name: canvass

before:
  hooks: [packaging/generate]

builds:
  - main: ./cmd/canvass
    env: [CGO_ENABLED=0]
    goos: [linux, darwin, windows]
    goarch: [amd64, arm64]
    flags: [-trimpath]
    ldflags: ['-s -w -X canvass/internal/app.version={{ .Version }}']
    mod_timestamp: '{{ .CommitTimestamp }}'

archives:
  - formats: [tar.gz]
    format_overrides: [{goos: windows, formats: [zip]}]
    files:
      - LICENSE
      - README.md
      - CHANGELOG.md
      - docs
      - {src: packaging/git-canvass, strip_parent: true}
      - {src: dist-generated/*.1.gz, dst: man, strip_parent: true}
      - {src: dist-generated/canvass.*sh, dst: completions, strip_parent: true}

nfpms:
  - formats: [deb]
    description: Review a whole repository with agents, and pay only for what changed
    maintainer: The canvass authors
    license: Apache-2.0
    section: devel
    recommends: [git]
    contents:
      - {src: packaging/git-canvass, dst: /usr/bin/git-canvass}
      - {src: dist-generated/*.1.gz, dst: /usr/share/man/man1/}
      - {src: dist-generated/canvass.bash, dst: /usr/share/bash-completion/completions/canvass}
      - {src: dist-generated/canvass.zsh, dst: /usr/share/zsh/vendor-completions/_canvass}
      - {src: dist-generated/canvass.fish, dst: /usr/share/fish/vendor_completions.d/canvass.fish}
      - {src: LICENSE, dst: /usr/share/doc/canvass/copyright}

changelog:
  disable: true
