# Java, Kotlin, Scala and Groovy, with Spring, Jakarta, Ktor and Android.
language: [java, kotlin, scala, groovy]
modules: [Class, Paths, Files, Jsoup, DriverManager, SerializationUtils, DigestUtils, Ognl, MVEL]
rules:
  - id: entry-point
    select:
      - grep:
          - '@((Get|Post|Put|Patch|Delete|Request|Message|Query|Mutation|Schema)Mapping|GET|POST|PUT|PATCH|DELETE|(Kafka|Rabbit|Jms|Sqs)Listener|WebMethod|OnMessage|JavascriptInterface)\b'
          - '\b(void (do(Get|Post|Put|Delete|Filter)|onReceive|onMessage)|getParameter(Values|Map)?|getQueryString|getCookies|getOriginalFilename|getStringExtra|(request|req)\.get(Header|InputStream|Reader|PathInfo|RequestURI))\('
          - '\bStreamObserver<.*\{'
          - '\b(get|post|put|patch|delete)\("/|\bcall\.(receive|parameters|request)\b|\bAction(\.async)? ?[({]'
      - grep:
          # Filters, interceptors and the handlers of other servers.
          - '\b(void|boolean|fun|Mono<\w+>) (doFilterInternal|preHandle|channelRead0?|handle(Text|Binary)Message|userEventTriggered)\(|\((final )?(HttpExchange|RoutingContext|ServerWebExchange|ServerRequest|ContainerRequestContext) \w+[,)].*\{'
          - '\bimplements .*\bRequestHandler<|@(Get|Post|Put|Delete)\("/|@(OnOpen|Incoming|ServerEndpoint)\b'

  - id: sql-injection
    select:
      - grep:
          - '\.(execute(Query|Update|LargeUpdate)?|prepare(Statement|Call)|create(Native|SQL)?Query|query(For\w+)?|addBatch|rawQuery|execSQL)\(\s*($|".*("\s*\+|\$)|String\.format|\w*(sql|Sql|SQL|hql|[qQ]uery)|q\b)'
          - '@(Select|Update|Delete|Insert)\(.*\$\{'
      - grep: '\$\{\w'
        glob: ['*{Mapper,Dao,DAO}.xml', '**/{mapper,mappers,mybatis}/**/*.xml']

  - id: query-injection
    select:
      - grep: '\b([xX][pP]ath\w*\.(evaluate|compile)|(ctx|[cC]ontext|ldap\w*)\.(search|lookup)|InitialContext\(\)\.lookup|BasicQuery|(Document|BasicDBObject)\.parse|selectNodes)\('

  - id: command-injection
    select:
      - grep: '\b(ProcessBuilder|[rR]untime(\(\))?\.exec|getRuntime\(\)\.exec|CommandLine\.parse)\s*\(|"\.execute\(\)|\bsh\s*\(?\s*".*\$'

  - id: code-injection
    select:
      - grep:
          - '\b(parseExpression|GroovyShell|Ognl\.\w+|MVEL\.\w+|Velocity\.evaluate|createValueExpression|buildConstraintViolationWithTemplate|new Template|URLClassLoader|evaluateJavascript|addJavascriptInterface)\('
          - '\b(Class\.forName|loadClass)\([a-z]'
      # Look-ups in text, and drivers that a URL can make run code.
      - grep: '\b(createInterpolator|interpolatorStringLookup)\(|\b(DriverManager\.getConnection|setJdbcUrl)\([a-z]'

  - id: xss
    select:
      - grep:
          - '\b(getWriter\(\)|getOutputStream\(\))\.(print|write|append)'
          - '"[^"]*</?(a|p|b|br|div|span|td|li|h[1-6]|script|html|body|img|input)\b.*("\s*\+|\$\{?[a-z]|"\)\.append\([a-z])|\b(loadDataWithBaseURL|loadUrl)\('

  - id: path-traversal
    select:
      - grep:
          - '\b(new |[=(] ?)(File|FileInputStream|FileOutputStream|FileReader|FileWriter|RandomAccessFile|FileSystemResource)\((.*[+,] ?[a-z]|\w*([nN]ame|[pP]ath)\))'
          - '\b(Paths\.get|Path\.of)\(.*[+,] ?[a-z]|\b(getNextEntry|getNextTarEntry|transferTo)\(|\b(Zip|TarArchive|Jar)Entry \w+ ?[=:]'
          - '\.resolve\(\w*([nN]ame|[pP]ath)'
      - grep: '\.resolve\(\w+\.get\w*([nN]ame|Path)\('
      - grep: '\bFiles\.(copy|move|write\w*|read\w+|delete\w*|new\w+Stream)\(.*\b(Paths\.get|Path\.of)\([a-z]'
      - grep: '\b(getRealPath|getResourceAsStream)\(("[^"]*" ?\+|[a-z])'

  - id: ssrf
    select:
      - grep:
          - '\b(openConnection|openStream|Jsoup\.connect|new Http(Get|Post)|HttpRequest\.newBuilder|[rR]estTemplate\.\w+|WebClient\.create)\(|\bnew URL\([a-z]'
          - '\.(url|uri)\(\w*(url|Url|uri)'

  - id: deserialization
    select:
      - grep:
          - '\b(ObjectInputStream|XMLDecoder|XStream|Yaml|Kryo|HessianInput)\('
          - '\.(readObject|readUnshared|fromXML|enableDefaultTyping|activateDefaultTyping|readClassAndObject)\(|\bSerializationUtils\.deserialize\('
          - '\bId\.(MINIMAL_)?CLASS\b|\bJSON\.parse(Object)?\('
      # The types that a decoder may build.
      - grep: '\b(allowTypes\w*|denyTypes\w*|addPermission|resolveClass|setObjectInputFilter|allowIfSubType)\('

  - id: xxe
    select:
      - grep:
          - '\b(DocumentBuilderFactory|SAXParserFactory|XMLInputFactory|TransformerFactory|SchemaFactory)\.new\w+\('
          - '\b(SAXReader|SAXBuilder|createXMLReader|createUnmarshaller|XmlSlurper)\('
      - grep: '\.unmarshal\('

  - id: open-redirect
    select:
      - grep: '\b(sendRedirect|RedirectView|respondRedirect|getRequestDispatcher)\(([^"]|"[^"]*"\s*\+)|"(redirect|forward):[^"]*("\s*\+|\$)'

  - id: header-injection
    select:
      - grep: '\b(response|resp|res)\.(set|add)Header\(.*, ?([a-z]|".*\+)|"X-Forwarded-'

  - id: mass-assignment
    select:
      - grep: '\b(BeanUtils\.(copyProperties|populate)|readerForUpdating)\(|@ModelAttribute\b'

  - id: costly-regex
    select:
      - grep: '\b(Pattern\.(compile|matches)|Regex|\.(matches|replaceAll))\(".*[*+].*[*+]|\bPattern\.compile\(($|[a-z])'

  - id: weak-sanitizer
    select:
      - grep:
          - '\.(replace|replaceAll|replaceFirst|contains|startsWith)\("(\.\.|<|''|\\\\\.\\\\\.)'
          - '\b(getHost\(\)|origin|referer|host)\.(endsWith|startsWith|contains)\(|\b(String|boolean|fun) (sanitize|escape|isSafe)\w*\('

  - id: authentication
    select:
      - grep:
          - '\b(Jwts\.(parser|builder)\w*|JWT\.(decode|require)|parseClaimsJwt|new Cookie|setSigningKey)\('
          - '([pP]assword|[sS]ecret|[sS]ignature)(\(\))?\.equals\w*\(|\.equals\([\w.]*([pP]assword|[sS]ecret)'
          - '\b(boolean|Authentication|fun) (authenticate|login|isAuthorized|checkPassword|hasPermission)\w*\('

  - id: weak-crypto
    select:
      - grep:
          - '\bgetInstance\("(MD[245]|SHA-?1"|DES|RC[24]|Blowfish|AES"|AES/(ECB|CBC)|RSA/\w+/NoPadding|SSL|TLSv1(\.1)?")'
          - '\b(new Random|Math\.random|IvParameterSpec|SecretKeySpec|DigestUtils\.(md5|sha1)\w*|RandomStringUtils\.random\w*)\(|\bNoOpPasswordEncoder\b'

  - id: data-exposure
    select:
      - grep: '\b(log|logger|LOG|LOGGER|Log|out)\.\w+\(.*[+,] ?[\w.]*([pP]assword|[sS]ecret|[tT]oken)\b|\bprintStackTrace\(\w'

  - id: insecure-setting
    select:
      - grep:
          - '\bcsrf(\(\)\.disable|\(.*disable| ?\{)'
          - '\b(permitAll|checkServerTrusted|NoopHostnameVerifier|ALLOW_ALL_HOSTNAME_VERIFIER|[sS]etHostnameVerifier|TrustAllStrategy|CrossOrigin|allowedOrigins|addAllowedOrigin|MODE_WORLD_\w+|setAllow\w*FileAccess\w*|File\.createTempFile)\b'
          - '\bset(HttpOnly|Secure)\(false'
      - grep:
          - 'android:(exported|debuggable|usesCleartextTraffic)="true"|<(http-only|secure)>false|\binclude ?[:=] ?[''"]?\*|\bh2\.console\.enabled ?= ?true'
          - '\binclude-stacktrace ?[:=] ?always'
        glob: ['AndroidManifest.xml', 'web.xml', 'application*.{properties,yml,yaml}']

  - id: resource-exhaustion
    select:
      - grep: '\bnew (GZIPInputStream|InflaterInputStream)\(|\bnew byte\[[\w.]*(read\w+\(|length\]|size\])'
