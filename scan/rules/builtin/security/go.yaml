# Go. Its regular expressions run in linear time and its XML decoder reads no entities, so neither is selected.
language: go
modules: [exec, template, md5, sha1, rand]
rules:
  - id: entry-point
    select:
      - grep:
          - '\bfunc\b.*\(.*(\bhttp\.ResponseWriter\b.*\*http\.Request|\*gin\.Context|\becho\.Context|\bfiber\.Ctx|\*fasthttp\.RequestCtx|\*restful\.Request|\*context\.(API)?Context\))'
          - '\.(HandleFunc|GET|POST|PUT|PATCH|DELETE)\(|\.(Get|Post|Put|Patch|Delete|Handle|Group|Mount)\("/'
          - '\.(FormValue|PostFormValue|FormFile|PathValue|URLParam|QueryParam|ShouldBind\w*|BindJSON)\(|\bURL\.Query\(\)|\bmux\.Vars\('
          - '^func \(\w+ \*?\w*([sS]erver|[sS]ervice|[hH]andler)\) [A-Z]\w*\(\w+ context\.Context, \w+ \*[\w.]+(Request|Req|Query|Input)\b'
          - '^func \(\w+ \*(mutation|query)Resolver\)|^func .*(\bevents\.\w+(Request|Event)|\bamqp\.Delivery|\*sarama\.ConsumerMessage|\*nats\.Msg)\b'
          - '\bos\.Args\[1\]'
      - grep:
          # Whatever takes a request apart, and the callbacks of other servers.
          - '^func .*\(.*\b(r|req|request) \*http\.Request\b'
          - '^func .*\(.*(\bssh\.(ConnMetadata|Session)|\*websocket\.Conn|\bdns\.ResponseWriter|\*grpc\.(Unary|Stream)ServerInfo|\*connect\.Request\[|\badmission\.Request)'
          - '^func (\(.*\) )?([hH]andle|[sS]erve)\w*\(.*(\bnet\.Conn\b|\b(payload|event|msg|message) )'

  - id: sql-injection
    select:
      - grep:
          - '\.(Query|QueryRow|Queryx|QueryRowx|Exec|MustExec|Prepare)(Context)?\((\w*[cC]tx, )?($|[a-z]|["`].*["`] ?\+)'
          - '\.(Raw|Where|Order|OrderBy|Having|Joins|Select)\((fmt\.Sprintf|["`].*["`] ?\+|\w*([oO]rder|[sS]ort|sql|[qQ]uery))'
      - grep: '\b(db|DB|tx)\.(Order|Group|Raw|Having)\([a-z]'

  - id: query-injection
    select:
      - grep: '"\$where"|\bldap\.NewSearchRequest\(|\b(xpath\.Compile|xmlquery\.Find\w*)\('
      # An LDAP filter.
      - grep: '"[^"]*\((uid|cn|mail|member\w*|sAMAccountName|userPrincipalName)=(%[sv]|" ?\+)'

  - id: command-injection
    select:
      - grep: '\b(exec\.Command(Context)?|syscall\.(Exec|ForkExec)|os\.StartProcess|session\.(Run|Output|CombinedOutput))\('

  - id: code-injection
    select:
      - grep: '\b(template\.New\(.*\.Parse\(|plugin\.Open\(|\.(RunString|DoString|MethodByName|Eval)\(\w)'

  - id: xss
    select:
      - grep: '\btemplate\.(HTML|JS|URL|HTMLAttr|CSS)\(|\b(Fprintf?|WriteString)\(\w+, .*<[a-z]+[ >].*(%[sv]|" ?\+)|"text/html'

  - id: path-traversal
    select:
      - grep:
          - '\b(http\.(ServeFile|FileServer|Dir)|(zip|tar)\.(NewReader|OpenReader)|SaveUploadedFile|os\.Symlink)\('
          - '\b(os|ioutil)\.(Open|OpenFile|Create|ReadFile|WriteFile|Remove|RemoveAll)\(([a-z]|"[^"]*" ?\+)|\.Join\(.*\.(Filename|Linkname|URL\.Path)\b'
          - '\b(filepath|path)\.(Clean|IsLocal)\(|\b(filepath|path)\.Join\(.*\b(r|req|request|c|params|header|hdr)\.\w'
      # A name that is joined to the folder which it must stay in.
      - grep: '\bfilepath\.Join\([\w.]*\b(root|base|dest|dst|(root|base|dest|data|upload|static)(Dir|Path)), [a-z][\w.]*\)|\bHasPrefix\(\w+, [\w.]*\b(root|base|dest)(Dir|Path)?\)'

  - id: ssrf
    select:
      - grep:
          - '\b(http|[cC]lient)\.(Get|Post|Head|PostForm)\((\w*([uU]rl|URL)|u\b|fmt\.|"http.*\+)'
          - '\b(http\.(Get|NewRequest(WithContext)?)|NewSingleHostReverseProxy|net\.Dial(Timeout)?)\('
      - grep: '\bhttputil\.ReverseProxy\{|\bCheckRedirect\b|\.URL\.(Path|RawPath|Host) = '

  - id: open-redirect
    select:
      - grep: '\.Redirect\(.*[^"]\)|\.Set\("Location"'
      # A test for a local address, which "//host" passes.
      - grep: '\bHasPrefix\([\w.]*([nN]ext|[rR]eturn\w*|[cC]allback\w*|[gG]oto), "/'

  - id: header-injection
    select:
      - grep: '"X-(Forwarded-\w+|Real-I[pP])"|\bsmtp\.SendMail\('

  - id: weak-sanitizer
    select:
      - grep:
          - '\bstrings\.(HasPrefix|HasSuffix|Contains|Replace|ReplaceAll)\((.*"\.\./?"|[\w.]*([oO]rigin|Host|[rR]edirect\w*|[rR]eferer)\b)'
          - '^func (\(.*\) )?([sS]anitize|[iI]sSafe)'

  - id: authentication
    select:
      - grep:
          - '\b(jwt\.(Parse\w*|NewWithClaims)|ParseUnverified|CompareHashAndPassword|BasicAuth|SetCookie)\(|([pP]assword|[sS]ecret|[sS]ignature) [!=]= [a-z]'
          - '^func (\(.*\) )?\w*([aA]uthenticate|[aA]uthorize|[vV]erify(Token|Password)|[cC]heck(Auth|Password|Permission))\w*\('
        unless: '^[^&|]*[!=]= nil\b[^&|]*$'
      - grep: '[!=]= \w+\.(token|apiKey|APIKey|secret|password)\b|\b(apiKey|authToken|csrfToken) [!=]= [a-z]\w{3}'

  - id: weak-crypto
    select:
      - grep: '\b((md5|sha1)\.(New|Sum)|(des|rc4)\.New\w*Cipher|cipher\.New(CBC|CFB)\w+|rand\.(Intn|IntN|Int63n?|Int31n?|Seed|NewSource))\('

  - id: data-exposure
    select:
      - grep: '\b(log|slog|logger)\.\w+\(.*, [\w.]*([pP]assword|[sS]ecret|[tT]oken)\b|"net/http/pprof"'

  - id: insecure-setting
    select:
      - grep:
          - '\b(InsecureSkipVerify ?[:=] *true|InsecureIgnoreHostKey|WithInsecure\(|insecure\.NewCredentials|(HttpOnly|Secure): +false|AllowAllOrigins|AllowedOrigins|CheckOrigin:|MinVersion: +tls\.Version(SSL30|TLS1[01]))'
          - 'Access-Control-Allow-Origin|\bChmod\(.*0o?(777|666)'

  - id: resource-exhaustion
    select:
      - grep: '\bReadAll\((r|req|request|c\.Request)\.Body\)|\b(gzip|zlib|flate|bzip2)\.NewReader\(|\bmake\(\[\]byte, [\w.(]*(Length|[sS]ize|length)\)'
      # A count that a header gives.
      - grep: '\bmake\(\[\][\w.*]+, (0, )?(int\()?(h|hdr|header|req|msg)\.\w*(Count|Len|Length|Size|Num\w*)\b'

  - id: memory-safety
    select:
      - grep: '\bunsafe\.(Slice|String|Add)\(|\breflect\.(Slice|String)Header\b|\bC\.(free|memcpy|GoBytes)\('
      # A length that is read from the data itself.
      - grep: '\b(n|l|\w*([lL]en|[lL]ength|[sS]ize|[cC]ount)) :?= (u?int\d*\()?binary\.\w+Endian\.Uint(16|32|64)\('
