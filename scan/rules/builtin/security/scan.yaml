# The rules of the security scan, one for each kind of bug. The other files in this folder give
# them selectors, one file a language or topic.
goal: Find vulnerabilities that an attacker can exploit.
context: >-
  Untrusted input is whatever comes from a request, a message, an uploaded or fetched file, or another user's stored data.
  In a library, it is also what callers pass to a public function as data.
  Constants, and the operator's own settings and command line, are trusted unless the program runs with more privilege than whoever sets them.
  Settings, fixtures and containers meant for development count only if nothing in the repository replaces them in production.
  A finding needs an attacker who gains something that they did not have: say who they are, what they send, and what they get.
  Missing hardening, a second line of defence, and what an administrator can do with an administrator's own rights are no findings.
  Critical means that anyone who can reach the system or sign up to it can run code, get past authentication, or read or destroy most of its data.
  High means serious harm to other users' data or to the system, with at most an ordinary account or one click from a victim, or running code from a privileged account.
  Medium means real but limited harm, or serious harm that needs unusual conditions or privileges.
skim: |-
  Code that does any of these:
  - makes, enforces or sets the default for a decision about identity, permission, ownership, trust or limits;
  - handles an outsider's request or message;
  - validates, escapes, filters, parses, decodes, allocates for or recurses on outsiders' data;
  - builds a query, command, path, URL or page from outsiders' data;
  - handles secrets, tokens, sessions or cryptography.
  A library gets outsiders' data in the documents, messages and names that it is given. What only the operator or the
  programmer supplies, such as flags, settings and options, is no outsider's.
changes: true
profile: true

exclude:
  # Folders of other people's code and of tests, unless a web framework serves them: /vendor and /test are URLs too
  - '**/{vendor,test,tests,e2e}/**'
  - '!**/app/**/{route,page,layout}.{js,jsx,ts,tsx}'
  - '!**/routes/**/+*.{js,ts,svelte}'
  - '!**/{pages/api,server/api,app/api,app/controllers,app/views,app/Http}/**/{vendor,test,e2e}/**'
  - '!**/vendor/{views,urls,models,forms,serializers,admin,api}.py'
  - '{vendor,test,tests,e2e}/**'
  # Other people's code
  - '**/{vendored,_vendor,node_modules,bower_components,third_party,third-party,site-packages,Pods,.yarn}/**'
  - 'deps/**'
  - '**/{scriptaculous,tinymce,tiny_mce,ckeditor,fckeditor}/**/*.js'
  - 'mootools*.js'
  - '**/{static,public,assets,wwwroot}/**/vendors/**'
  - '**/{static,public,wwwroot}/**/libs/**/*.{js,mjs,css}'
  - '**/{static,public,assets,wwwroot}/**/{jquery,jquery-ui,jquery.slim,bootstrap,bootstrap.bundle,popper,angular,vue,lodash,underscore,moment,d3,materialize,modernizr}.js'
  - '**/{jquery,jquery-ui,bootstrap,modernizr}-[0-9]*.js'
  # Minified and generated
  - '*{.min,-min,.bundle,.chunk}.{js,mjs,css}'
  - '*.{min,bundle,chunk}[.-]*[0-9]*.{js,mjs,css}'
  - '*.{umd,pack}.js'
  - '**/{static,public,assets,wwwroot}/**/*[.-][0-9a-f][0-9a-f][0-9a-f][0-9a-f][0-9a-f][0-9a-f][0-9a-f][0-9a-f]*.js'
  - '**/{public,static,wwwroot}/{build,bundles,packs}/**/*.{js,mjs,css}'
  - '**/{.next,.nuxt,.svelte-kit,wwwroot/lib}/**'
  - '*.{js,css}.map'
  - '*.d.ts'
  - '**/dist/**/*.{js,mjs,cjs,css}'
  - '**/{src/generated,__generated__}/**'
  - '**/{*.pb,*.pb.gw,zz_generated*}.go'
  - '*.pb.{cc,h}'
  - '*_pb2{,_grpc}.py'
  - '*.{g,Designer,generated}.{cs,dart,js,ts,json}'
  # Lock files
  - '*.{lock,lockfile,lockb}'
  - '**/{package-lock,packages.lock,npm-shrinkwrap,pnpm-lock}.{json,yaml}'
  - '**/go{,.work}.sum'
  # Tests
  - '**/{Tests,*.Test,*.Tests,*.UnitTests,*.IntegrationTests,*.FunctionalTests,*.Specs,androidTest,testFixtures,integrationTest,test-data,test_data,testdata,selftests,benches,e2e_test,e2e_tests,e2e-tests,__tests__,__mocks__,__fixtures__,cypress}/**'
  - '**/spec/**/*.{rb,js}'
  - '*_test.{go,py,rb,c,cc,cpp,exs,dart}'
  - '**/{mocks/*,mock_*,*_mock}.go'
  - '*.{test,spec}.{js,jsx,mjs,cjs,ts,tsx}'
  - '**/{test_*,tests,conftest}.py'
  - 'test_*.sh'
  - '**/src/**/{tests,*_tests}.rs'
  - '*.{snap,golden}'
  # Prose, pictures and translations
  - '*.{md,markdown,rst,adoc,svg,po,pot,xlf,xliff,resx,resw,arb,strings,stringsdict,xcstrings,tmx}'
  - '**/{locales,locale,i18n,l10n,translations,language,languages,lang,langs}/**/*.{yml,yaml,json,properties,ftl}'
  - '**/{locales,locale,i18n,l10n,translations}/[a-z][a-z]{,[-_][A-Z]*}.{js,ts}'
  - '**/{lang,i18n}/[a-z][a-z]{,[-_][A-Z]*}/*.php'

rules:
  - id: entry-point
    title: Entry point
    severity: high
    cwe: 862
    callees: true
    ask: >-
      Outside input enters here, or is passed here by a handler.
      Can a caller act without the login, role or ownership check that the action needs, reach another
      user's record by its id, be made to act by another site, or break a business rule with an unexpected value? Look for the
      guard in decorators, middleware and route tables before you call it missing. Follow each input into the functions that it reaches.

  - id: sql-injection
    title: SQL injection
    severity: high
    cwe: 89
    ask: >-
      Can untrusted input become part of the text of this SQL statement? It is safe if every such value is a bound parameter or
      a parsed number, and every name or ordering comes from a fixed list.

  - id: query-injection
    title: NoSQL, LDAP or XPath injection
    severity: high
    cwe: 943
    ask: >-
      Can untrusted input change the structure of this query, as text or as an object with operators such as $ne or $where where
      a string was expected? It is safe if the value is forced to a plain type, bound, or escaped for this query language.

  - id: command-injection
    title: Command injection
    severity: critical
    cwe: 78
    ask: >-
      Can untrusted input reach a shell, choose the program, or become one of its options? Double quotes do not stop $(…). It is
      safe if the value is quoted for the shell or is one item of an argument list, and cannot pass as a harmful option.

  - id: code-injection
    title: Code or template injection
    severity: critical
    cwe: 94
    ask: >-
      Can untrusted input become part of code, an expression or a template's source, or choose the module, class or method that
      runs? It is safe if the input is only passed as data, or is checked against a fixed list or a strict grammar.

  - id: xss
    title: Cross-site scripting
    severity: high
    cwe: 79
    ask: >-
      Can untrusted input, sent now or stored earlier, reach a page as markup, script or a javascript URL? It is safe if it is
      escaped for the place where it lands (text, attribute, script or URL), by the code or by a template engine that has escaping on.

  - id: path-traversal
    title: Path traversal or unsafe upload
    severity: high
    cwe: 22
    ask: >-
      Can untrusted input, an archive's entry names included, make this read, write, serve or delete a file outside the intended
      folder, or store a file that will be run? Think of "..", absolute paths, links and later decoding. Joining or normalising is no
      guard; it is safe if the resolved path is checked to lie inside the folder, or only a base name is used.

  - id: ssrf
    title: Server-side request forgery
    severity: high
    cwe: 918
    ask: >-
      Can untrusted input choose the scheme or host that a server connects to, directly or by a redirect, and so reach internal
      services or local files, or receive credentials? It is safe if the host is fixed or on an exact list, or if the code runs in a browser.

  - id: deserialization
    title: Unsafe deserialisation
    severity: critical
    cwe: 502
    ask: >-
      Can untrusted bytes reach a decoder that builds arbitrary objects or runs code? It is safe if the decoder yields only plain
      data or listed types, or the bytes are authenticated first with a key that the attacker lacks.

  - id: xxe
    title: XML external entities
    severity: high
    cwe: 611
    ask: >-
      Does this parse untrusted XML with external entities, DTD loading or unbounded entity expansion on? Judge by this parser's
      defaults and the options that are set.

  - id: open-redirect
    title: Open redirect
    severity: medium
    cwe: 601
    ask: >-
      Can untrusted input send the user to another site? A leading "/" is no guard, since //host and /\host leave the site. It is
      safe if the target is built from a route, or its parsed host is on an exact list.

  - id: header-injection
    title: Header or log injection
    severity: medium
    cwe: 113
    ask: >-
      Can untrusted input add a line to an HTTP header, a mail header or an audit log, or can a forged Host or forwarding header
      decide a link or an access check? It is safe if the library refuses line breaks, or a trusted proxy sets the header.

  - id: prototype-pollution
    title: Prototype pollution
    severity: high
    cwe: 1321
    ask: >-
      Can an untrusted key such as __proto__ or constructor be followed and then written through, as in a deep merge or a
      set-by-path? It is safe if those keys are refused at every level, or the target is a Map or has no prototype. One shallow
      write is a bug only if it can replace something that is trusted.

  - id: mass-assignment
    title: Mass assignment
    severity: high
    cwe: 915
    ask: >-
      Can a request set a field that its sender should not control, such as a role, an owner or a price? It is safe if only listed,
      harmless fields are copied.

  - id: costly-regex
    title: Regular expression denial of service
    severity: medium
    cwe: 1333
    ask: >-
      Can untrusted input supply this pattern, or make it backtrack for quadratic time or worse? Look for nested or adjacent repeats
      that match the same text, and unanchored repeats before something that can fail; name the input. It is safe if the input is
      short or trusted, or the engine is linear.

  - id: weak-sanitizer
    title: Incomplete validation or escaping
    severity: medium
    cwe: 20
    ask: >-
      If this code guards something, what gets past it? Think of replacing only the first match, an unescaped escape character, text
      that forms again after removal, decoding after the check, letter case, a missing anchor, a host matched as a substring, and an
      array in place of a string. Name the input and its harm. Mere formatting is no bug.

  - id: parsing
    title: Faulty parsing of a message
    severity: medium
    cwe: 436
    ask: >-
      Can a peer send something that this reads differently from the next program, or that crashes it? Think of repeated or
      conflicting fields, signs, overflow, empty and cut-off input, unusual separators, and headers that only a proxy should set.
      Name the input and its harm. Refusing bad input with an error is no bug.

  - id: authentication
    title: Broken authentication or access control
    severity: high
    cwe: 287
    ask: >-
      Can this check of a password, token, session or permission be skipped, forged, guessed or replayed? Think of unverified
      signatures, identity taken from the client, checks that fail open, passwords kept in clear, sessions that outlive a login or
      logout, and replies that reveal which accounts exist.

  - id: weak-crypto
    title: Weak cryptography or randomness
    severity: medium
    cwe: 327
    ask: >-
      Does a password, token, signature or ciphertext depend on a fast or broken hash, a weak cipher or mode, a fixed key or nonce,
      or a predictable random number? It is safe where nothing secret depends on it, as in checksums, cache keys and jitter.

  - id: data-exposure
    title: Sensitive data exposed
    severity: medium
    cwe: 200
    ask: >-
      Does a password, token, key, personal record, stack trace or the environment reach a response, log, URL, other host or
      unencrypted store or connection, where someone can read it who should not? Name the data and the reader.

  - id: insecure-setting
    title: Insecure setting
    severity: medium
    cwe: 1188
    ask: >-
      Does this switch off or weaken a protection in production: certificate checks, CSRF, CORS, cookie flags, escaping, debug mode,
      file permissions or private temporary files? It is safe if it applies only in development, or the user must opt in.

  - id: resource-exhaustion
    title: Resource exhaustion
    severity: medium
    cwe: 400
    ask: >-
      Can a small untrusted input make this allocate, decompress, loop or wait without bound, or crash the process? It is safe if a
      limit applies before the cost is paid.

  - id: memory-safety
    title: Memory safety
    severity: high
    cwe: 119
    ask: >-
      Can an untrusted length, index, format string or order of events cause an access out of bounds, an overflowed size, a use after
      free, a double free or a leak of uninitialised memory? Find the buffer's real size and the checks in the callers before you decide.

  - id: supply-chain
    title: Unverified code is fetched
    severity: medium
    cwe: 494
    ask: >-
      Is code or a package fetched and run in a way that lets someone other than its publisher replace it, such as plain HTTP or
      with signature checks off? It is safe if it is pinned by a digest, or comes from its publisher over verified TLS.

  - id: ci-pipeline
    title: Unsafe CI pipeline
    severity: high
    cwe: 829
    ask: >-
      Can an outsider's text or code (a title, branch name, comment, fork or artifact) run in a job that has secrets or a token that
      can write? An expression inside a script is pasted in before the shell runs; one passed through env and quoted is safe.

  - id: infrastructure
    title: Exposed or over-privileged infrastructure
    severity: medium
    cwe: 284
    ask: >-
      Does this open data or an admin port to the internet, grant wildcard rights, give a container the host's privileges, or leave
      sensitive data unencrypted? It is safe if the resource is meant to be public, or its job plainly needs the privilege.

  - id: hardcoded-secret
    title: Hard-coded credential
    severity: high
    cwe: 798
    ask: >-
      Is this literal a password, key or token that the running system accepts or uses, even as a default? A masked value was a
      literal in the source. Placeholders, field names, public keys and test data are no bugs.

  # The exact rules need no agent, so each selects only what is wrong wherever it stands.

  - id: secret
    title: Secret in the repository
    severity: high
    cwe: 798
    everywhere: true
    exact: >-
      A credential is written in this file. Revoke it, since the history keeps it, and read its replacement from the environment or
      a secret store.

  - id: workflow-injection
    title: Outsider's text in a workflow's script
    severity: high
    cwe: 78
    exact: >-
      Whoever opens the issue or pull request writes this value, and it is pasted into the script before the shell runs. Pass it
      through env, and use the variable in double quotes.

  - id: debug-server
    title: Debugger open to the network
    severity: high
    cwe: 489
    exact: >-
      The development server listens on every interface with its debugger on, which shows source code and offers a console. Turn
      debug off, or listen on 127.0.0.1.

  - id: unbounded-read
    title: Read with no bound
    severity: high
    cwe: 242
    exact: gets cannot know the size of its buffer, so a long line overflows it. Use fgets.
