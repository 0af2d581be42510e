version: "2"
run:
  build-tags: [browser, vendors]
linters:
  default: none
  enable: [depguard, errcheck, errorlint, govet, ineffassign, staticcheck, unconvert, unused]
  settings:
    errcheck:
      # A failed write to a terminal or a buffer has no better place to be told.
      exclude-functions: [fmt.Fprint, fmt.Fprintf, fmt.Fprintln]
    depguard:
      # A package imports only from the floors below it, or from its own folder.
      rules:
        floor-0-internal:
          files: ["${base-path}/internal/**", "!${base-path}/internal/app/**"]
          deny: [{pkg: canvass/cmd}, {pkg: canvass/internal/app}, {pkg: "canvass$"}, {pkg: canvass/scan}, {pkg: canvass/runtime}, {pkg: canvass/shard}, {pkg: canvass/selectq}, {pkg: canvass/journal}, {pkg: canvass/cache}, {pkg: canvass/secret}]
        floor-1-selectq:
          files: ["${base-path}/selectq/**"]
          deny: [{pkg: canvass/cmd}, {pkg: canvass/internal/app}, {pkg: "canvass$"}, {pkg: canvass/scan}, {pkg: canvass/runtime}, {pkg: canvass/shard}, {pkg: canvass/journal}, {pkg: canvass/cache}, {pkg: canvass/secret}]
        floor-1-journal:
          files: ["${base-path}/journal/**"]
          deny: [{pkg: canvass/cmd}, {pkg: canvass/internal/app}, {pkg: "canvass$"}, {pkg: canvass/scan}, {pkg: canvass/runtime}, {pkg: canvass/shard}, {pkg: canvass/selectq}, {pkg: canvass/cache}, {pkg: canvass/secret}]
        floor-1-cache:
          files: ["${base-path}/cache/**"]
          deny: [{pkg: canvass/cmd}, {pkg: canvass/internal/app}, {pkg: "canvass$"}, {pkg: canvass/scan}, {pkg: canvass/runtime}, {pkg: canvass/shard}, {pkg: canvass/selectq}, {pkg: canvass/journal}, {pkg: canvass/secret}]
        floor-1-secret:
          files: ["${base-path}/secret/**"]
          deny: [{pkg: canvass/cmd}, {pkg: canvass/internal/app}, {pkg: "canvass$"}, {pkg: canvass/scan}, {pkg: canvass/runtime}, {pkg: canvass/shard}, {pkg: canvass/selectq}, {pkg: canvass/journal}, {pkg: canvass/cache}]
        floor-2-shard:
          files: ["${base-path}/shard/**"]
          deny: [{pkg: canvass/cmd}, {pkg: canvass/internal/app}, {pkg: "canvass$"}, {pkg: canvass/scan}, {pkg: canvass/runtime}]
        floor-3-runtime:
          files: ["${base-path}/runtime/**"]
          deny: [{pkg: canvass/cmd}, {pkg: canvass/internal/app}, {pkg: "canvass$"}, {pkg: canvass/scan}]
        floor-4-scan:
          files: ["${base-path}/scan/**"]
          deny: [{pkg: canvass/cmd}, {pkg: canvass/internal/app}, {pkg: "canvass$"}]
        floor-5-app:
          files: ["${base-path}/*.go", "${base-path}/internal/app/**"]
          deny: [{pkg: canvass/cmd}]
  exclusions:
    presets: [std-error-handling]
issues:
  max-issues-per-linter: 0
  max-same-issues: 0
formatters:
  enable: [gofmt]
