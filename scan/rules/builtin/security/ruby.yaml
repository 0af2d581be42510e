# Ruby, with Rails, Sinatra and Grape.
language: ruby
rules:
  - id: entry-point
    select:
      - grep:
          - '\bparams(\[|\.(require|permit|fetch|dig)\b)|\b(request\.(body|headers|params|env|referr?er)|cookies\[|ARGV\[)'
          - '^\s*(get|post|put|patch|delete)\s*\(?[''":].*(\bdo\b|\{)|\bdef (resolve|receive)\b|\bskip_before_(action|filter)\b'
      # Every public method of a controller is an action.
      - files: '**/app/controllers/**/*_controller.rb'
      # Rack middleware.
      - grep: '\bdef call\(env\)|\benv\[[''"](HTTP_|PATH_INFO|QUERY_STRING|rack\.input)'
      - files: '**/app/{channels,uploaders,policies,mailboxes}/**/*.rb'

  - id: sql-injection
    select:
      - grep:
          - '\b(where|not|order|reorder|group|having|joins|select|pluck|from|exists\?|update_all|delete_all|find_by|calculate)[( ]\s*("[^"]*#\{|[''"].*[''"]\s*\+)'
          - '\b(find_by_sql|count_by_sql|execute|exec_query|select_(all|rows|values?)|Arel\.sql)[( ]\s*([a-z<]|".*#\{)|\b(order|reorder)\([a-z_]+\)'

  - id: query-injection
    select:
      - grep: '\b(xpath|at_xpath|Filter\.construct)\(.*#\{|\$where\b'

  - id: command-injection
    select:
      - grep:
          - '(^|[\s=(]|Kernel\.|Process\.)(system|exec|spawn|sh)[( ]\s*["''*a-z]|\b(Open3\.\w+|IO\.(popen|read|readlines)|PTY\.spawn)\b|%x[({\[]'
          - '(^|[=(]|\breturn)\s*`[^`]*#\{|(^|[\s=(])open\(\s*[a-z"]'

  - id: code-injection
    select:
      - grep:
          - '\b(eval|instance_eval|class_eval|module_eval) +[a-z"<]|\.(constantize|safe_constantize)\b'
          - '\b(class_eval|module_eval|const_get|ERB\.new|Liquid::Template\.parse)\(|\.(send|public_send|__send__)\(\s*[a-z"]|\brender\b.*\binline:'

  - id: xss
    select:
      - grep: '\.html_safe\b|(^|[\s(=])raw[( ][@a-z"]|\brender\b.*\b(html|text):|"[^"]*<(a|p|div|span|td|li|script|img|h[1-6])\b.*#\{'
      - grep: '\b(sanitize|strip_tags|html_escape|content_tag_string)\(|\bSafeBuffer\.new\('

  - id: path-traversal
    select:
      - grep:
          - '\bsend_file\b|\b(File\.(open|read|write|binread|binwrite|delete|new)|FileUtils\.(rm\w*|cp\w*|mv))[( ]\s*([@a-zF]|".*#\{)'
          - '\b(original_filename|Zip::File|TarReader)\b|\brender\b.*\bfile:'

  - id: ssrf
    select:
      - grep: '\b(Net::HTTP\.(get\w*|post\w*|start|new)|URI\.open|(HTTParty|Faraday|RestClient|HTTP|Excon|Typhoeus)\.(get|post|new|head))[( ]'

  - id: deserialization
    select:
      - grep: '\b((YAML|Psych)\.(load|unsafe_load|load_stream)|Marshal\.restore|Oj\.(load|object_load)|JSON\.load)[( ]|\bMarshal\.load\s'

  - id: xxe
    select:
      - grep: '\b(noent|NOENT|dtdload|DTDLOAD|substitute_entities)\b'

  - id: open-redirect
    select:
      - grep: '\bredirect(_to)?[( ]\s*(params|request\.|session|cookies|"#\{|@?(url|uri|target|return_to|next|destination)\b)|\ballow_other_host: true'

  - id: mass-assignment
    select:
      - grep: '\b(permit!|to_unsafe_h|without_protection|attr_accessible)|\.permit\(.*\b(admin|role|user_id)'

  - id: costly-regex
    select:
      - grep: '\bRegexp\.new\(|(=~|[(=,]|\bwhen)\s*(/|%r.)\S.*([*+}]\)[*+]|\.[*+].*\.[*+]|\\s[*+].*\\s[*+])'

  - id: weak-sanitizer
    select:
      - grep:
          # In Ruby, ^ and $ match at every line.
          - '\b(with:|format:|=~|match\??\()\s*/\^.*\$/|\.g?sub!?\(\s*[''"/](\\?\.\\?\.|<|'')|\bdef (self\.)?(sanitize|escape|safe_)'
          - '\b(host|url|origin)\.(include|start_with|end_with)\?'
      # What a model accepts.
      - grep: '^\s*validates(_\w+)? :'

  - id: authentication
    select:
      - grep:
          - '\bJWT\.(decode|encode)\b|\bsession\[:\w+\]\s*=[^=]|(password|secret|signature|token) [!=]= [@a-z]'
          - '\bdef (self\.)?(authenticate|authorize|current_user|admin\?|\w*_password|generate_token)'
      - grep: '^\s*(devise :|has_secure_(password|token)\b|http_basic_authenticate_with\b|can :)'

  - id: weak-crypto
    select:
      - grep: '\bDigest::(MD5|SHA1)\b|\bCipher(::\w+)?\.new\b|(^|[\s=(])rand\(|\bRandom\.(rand|new)\b'

  - id: insecure-setting
    select:
      - grep:
          - '\b(VERIFY_NONE|skip_forgery_protection|protect_from_forgery|secret_key_base|secret_token|session_store|cookies_serializer)\b'
          - '\b(force_ssl|verify_ssl|httponly|secure|escape_html_entities_in_json)(:| =) false|\bconsider_all_requests_local\s*= true|\borigins [''"]\*'
