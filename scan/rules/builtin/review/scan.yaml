# Reviews a change for correctness. It has no rules: with --base, every changed hunk is a site.
goal: >-
  Find the defects that this change introduces: code that now gives a wrong result, crashes, hangs,
  races, leaks, loses data or breaks a caller.
context: |-
  Work out what the change is meant to do, then look for an input or an order of events for which it does something else.
  Look at what it removed as well as what it added, at error paths, at empty and boundary values, and at callers that rely on the old behaviour.
  Report a defect only if you can name the case that shows it. Style, naming, missing tests and other possible designs are not defects.
changes: true
exclude:
  # Other people's code
  - '**/{vendor,node_modules,bower_components,third_party,third-party}/**'
  # Minified and generated
  - '*{.min,-min,.bundle,.chunk}.{js,mjs,css}'
  - '*.{js,css}.map'
  - '*.snap'
  - '**/{*.pb,*.pb.gw,zz_generated*}.go'
  - '*.pb.{cc,h}'
  - '*_pb2{,_grpc}.py'
  - '*.{g,Designer,generated}.{cs,dart,js,ts,json}'
  # Lock files
  - '*.{lock,lockfile,lockb}'
  - '**/{package-lock,packages.lock,npm-shrinkwrap,pnpm-lock}.{json,yaml}'
  - '**/go{,.work}.sum'
