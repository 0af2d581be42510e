# Code that guards or parses has no dangerous call to go by. It is found by what its
# functions are named and by what it handles, which most languages spell alike.
language: [javascript, typescript, python, go, java, kotlin, scala, 'c#', php, ruby, rust, c, c++, swift, elixir]
rules:
  - id: entry-point
    select:
      - function: '(handle|process|receive|on)_?\w*(webhook|upload)\w*'

  - id: authentication
    select:
      - function:
          # A question of rights, or a check of them.
          - '(is|are|has|can|may|user_?can)\w*(allowed|authori[sz]ed|authenticated|permitted|granted|denied|forbidden|trusted|permissions?|perms?|privileges?|access|admin)(_?(by|for|to|on|in)\w*)?'
          - '(check|validate|require|ensure|assert|enforce)\w*(auth[nz]?|authori[sz]\w+|access|perms?|permissions?|acl|allowed|owner|ownership|admin|login|password|token|signature|credentials?|session|origin|csrf)'
          # Logging in and out, and the life of a token.
          - '(do_?|handle_?|try_?)?(authenticate|authori[sz]e|verify|impersonate)\w*|(do_?|handle_?)?(log_?in|log_?out|sign_?in|sign_?up)|(change|reset|hash)_?password'
          - '(generate|issue|revoke|refresh|renew|consume|invalidate)_?\w*(token|session|cookie|nonce|secret)s?'
      - grep:
          # Code that asks about rights, and code that acts for whoever asked.
          - '[.>:\s(!](?i:authori[sz]e(_?(action|request|user))?|(check|has|assert|require|ensure|verify)_?(user_?)?(perms?|permissions?|access|role|privileges?|authori[sz]ation)|is_?(allowed|authori[sz]ed|permitted|granted)|check_?(request_?)?auth\w*)[!?]?\('
          - '^\s*((async )?def \w+\()?(self, )?(\w+: \w+, )*(requester\w*|requesting_user\w*|acting_user|principal): '
          # A list or a switch that says what is allowed.
          - '\b(if|unless)\b.*(?i:(allow|deny|block|white|black)_?list|\b(allowed|trusted|denied|forbidden|disallowed|blocked)_?(host|origin|domain|path|url|scheme|protocol|ip|prox|header|tag|attr|ext|type|class))'
          - '\bif .*!\w+\.[aA]llow[A-Z]'
      - files: '{acl,permissions,authz,authorization,csrf}.{py,go,rs,rb,js,ts,php}'

  - id: weak-sanitizer
    select:
      - function:
          - '(saniti[sz]e|is_?safe)\w*|(html_?|xml_?|shell_?)?(un)?escape(_?(html|xml|js|shell|arg|sql|attr|url|uri|path)\w*)?'
          - '(is_?valid|validate|check|normali[sz]e|clean|canonicali[sz]e)_?(file_?|redirect_?)?(path|url|uri|host|hostname|domain|file_?name|redirect|header)s?'
          # Matching a name against a pattern.
          - '\w*(glob|wildcard|pattern|string|host|domain|path|url)_?match\w*|match(es)?_?(glob|wildcard|pattern|host|domain|path|url|origin)\w*'

  - id: path-traversal
    select:
      - function:
          - '(\w+_|make|get|to)?(resolve|join|relative|absolute|real|safe|secure|canonical|full)_?(file_?)?path(_\w+)?'
          - 'un(zip|tar)\w*|(extract|unpack)_?(archive|zip|tar|entry|file)\w*'
      - grep:
          # A test for a way out of a folder, or for a link.
          - '(?i:contains|includes|index_?of|starts_?with|has_?prefix|strstr|strpos|[!=]=)[( ][^"'']{0,30}["''](/|\\\\)?\.\.(/|\\\\)?["'']|["'']\.\./?["''] (not )?in \w|\bComponent::ParentDir\b'
          - '\b(is_symlink|islink|isSymbolicLink|EvalSymlinks|symlink_metadata|getCanonical(Path|File)|toRealPath|GetFullPath)\('

  - id: open-redirect
    select:
      - function: '(get|build|create|determine|compute|safe)_?(redirect|return|callback)_?(url|uri|target|location|path|to)\w*|follow_?redirects?'

  - id: parsing
    select:
      # The parts of a message.
      - function: '(parse|decode|read)_?(http_?|raw_?)?(headers?|request|response|frame|packet|chunk\w*|cookies?|url|uri|host|authority|address|query|range|multipart|body|token|length|size|line)(_?(inner|internal|impl|string|value))?'
      # Headers that frame a message, or that say who sent it.
      - grep: '\b(TRANSFER_ENCODING|XForwarded[A-Z]\w+|X_FORWARDED_\w+)\b|["''](?i:transfer-encoding|x-forwarded-\w+|x-real-ip|proxy-authorization)["'':]'

  - id: data-exposure
    select:
      - function: '(redact|scrub|obfuscate|censor)\w*|(mask|hide|strip|remove|filter)_?\w*(secret|password|credential|sensitive)\w*'

  - id: resource-exhaustion
    select:
      # A bound on nesting, which shows that input can nest.
      - grep: '(?i:(depth|recursion|nesting)_?limit|max_?(depth|recursion|nesting))'
