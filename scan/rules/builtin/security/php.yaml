# PHP, with Laravel, Symfony and WordPress.
language: php
rules:
  - id: entry-point
    select:
      - grep:
          - '\$_(GET|POST|REQUEST|COOKIE|FILES)\b|\$_SERVER\[[''"](HTTP_|REQUEST_URI|QUERY_STRING|PHP_SELF|PATH_INFO)|php://input|\$argv\['
          - '\bRoute::(get|post|put|patch|delete|any|match|resource)\(|[#@]\[?Route\(|\bpublic function \w+(Action\(|\(\w*Request(Interface)? \$)'
          - '\$request->(input|get|query|post|all|file|cookie|getParsedBody|getQueryParams)\b|\bregister_rest_route\(|[''"]wp_ajax_'
          - '\$app->(get|post|put|delete)\([''"]/'
      - grep:
          # Middleware, listeners, and the ways of other frameworks to read a request.
          - '\bfunction (handle\(\$request|action[A-Z]\w*\(|\w+\((Server)?Request(Event|Interface)? \$)|\$request->(request|headers|cookies|files|getContent)\b'
          - '\$this->(request|input)->(get\w*|post|param\w*|input)\(|(^|[\s(=])request\(([''"]|\)->)|\b(Request|Input)::(get|input|all|param\w*)\(|\bfilter_input\('

  - id: sql-injection
    select:
      - grep: '(\b(mysqli?_(multi_|real_)?query|pg_query|sqlite_query|sqlsrv_query|oci_parse)|(->|::)(query|exec|execute|prepare|raw|statement|unprepared|(where|select|orderBy|having)Raw|get_(results|row|var|col)|createQuery|executeQuery))\s*\(\s*($|\$|"[^"]*\$|[''"].*[''"]\s*\.)'

  - id: query-injection
    select:
      - grep: '\bldap_(search|list|read|bind)\s*\(|->xpath\(.*\$|[''"]\$where[''"]'

  - id: command-injection
    select:
      - grep: '(^|[^\w>:$])(exec|system|passthru|popen|proc_open|pcntl_exec|mail)\s*\(\s*[^)\s]|\bfromShellCommandline\(|(=|\becho)\s*`[^`]*\$'

  - id: code-injection
    select:
      - grep:
          - '(^|[;{)=@]|<\?php|\breturn)\s*(include|require)(_once)?[\s(][^;]*\$|\b(create_function|createTemplate|Blade::render)\s*\('
          - '\bassert\s*\(\s*("|\$\w+\s*\))|\bcall_user_func(_array)?\s*\(\s*\$\w+\s*[,)]|\bnew \$|\bpreg_replace\s*\(\s*[''"].*/\w*e\w*[''"]'

  - id: xss
    select:
      - grep: '(\b(echo|print|die)\b|<\?=)[^;]*\$\w|\{!!|(\.=|\breturn)\s*[''"].*<(a|p|div|span|td|li|img|input|pre|script|h[1-6])\b.*\$\w'
        unless: '\b(esc_\w+|htmlspecialchars|htmlentities|wp_kses\w*|intval|json_encode)\s*\('

  - id: path-traversal
    select:
      - grep:
          - '\b(file_get_contents|file_put_contents|fopen|readfile|unlink|move_uploaded_file|copy|rename|scandir|show_source|highlight_file|extractTo|download|storeAs)\s*\([^)]*\$'
          - '\bgetClientOriginal(Name|Extension)\('

  - id: ssrf
    select:
      - grep:
          - '\b(curl_init|fsockopen|get_headers|wp_remote_(get|post|request)|Http::(get|post))\s*\(\s*[$"]|\bCURLOPT_URL\b'
          - '\$(client|http)->(get|post|request)\(.*\$(url|uri)'

  - id: deserialization
    select:
      - grep: '\b(maybe_unserialize|yaml_parse|igbinary_unserialize)\s*\(|phar://'

  - id: xxe
    select:
      - grep: '\bLIBXML_(NOENT|DTDLOAD)\b|\b(simplexml_load_string|loadXML|libxml_disable_entity_loader)\s*\('

  - id: open-redirect
    select:
      - grep: '\bheader\s*\(\s*[''"][lL]ocation:.*\$|\b(wp_redirect|redirect|away|RedirectResponse)\s*\(\s*\$'

  - id: header-injection
    select:
      - grep: '\bheader\s*\(\s*(\$|[''"].*\$\w)'

  - id: mass-assignment
    select:
      - grep: '\b(extract|parse_str|forceFill|unguard)\s*\(|\$guarded\s*=\s*\[\s*\]|\$\$\w+\s*=|\(\$request->all\(\)\)'

  - id: costly-regex
    select:
      - grep: '\bpreg_(match|match_all|replace|split)\w*\s*\(\s*[''"].*([*+}]\)[*+]|\.[*+].*\.[*+])'

  - id: weak-sanitizer
    select:
      - grep: '\b(str_i?replace|preg_replace)\s*\(.*[''"/](\.\./|<script|<\(|&&)|\b(addslashes|escapeshellcmd)\s*\(|\bfunction (sanitize|escape|is_?[sS]afe)'

  - id: authentication
    select:
      - grep:
          - '\$_SESSION\[[^\]]+\]\s*=[^=]|\b(setcookie|password_verify|JWT::decode|session_id)\s*\(|\$\w*(pass|hash|token|secret|signature)\w*\s*[!=]==?\s*\$'
          - '\bstrcmp\s*\(.*pass|\bfunction (login|authenticate|authorize)\w*\('

  - id: weak-crypto
    select:
      - grep: '(^|[^\w>:$])(md5|sha1|crypt|rand|mt_rand|mt_srand|uniqid|str_shuffle|mcrypt_\w+|openssl_encrypt)\s*\('

  - id: data-exposure
    select:
      - grep: '\bphpinfo\s*\(|\b(die|echo|print)\b.*(_error\s*\(|getMessage\(|getTrace)'

  - id: insecure-setting
    select:
      - grep:
          - '\bCURLOPT_SSL_VERIFY(PEER|HOST)\b|[''"](verify|verify_peer|secure|http_?only)[''"]\s*=>\s*false|\b(display_errors|allow_url_include)\b'
          - 'Access-Control-Allow-Origin|\bchmod\s*\(.*0777'
