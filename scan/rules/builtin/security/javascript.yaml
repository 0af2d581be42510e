# JavaScript and TypeScript, on servers and in pages.
language: [javascript, typescript, vue, svelte, coffeescript, html, template]
modules: [child_process, fs, vm, yaml, axios, got, fetch, jsonwebtoken, ejs, pug, handlebars, lodash, serialize, shelljs]
rules:
  - id: entry-point
    select:
      - grep:
          - '\b(app|\w*[rR]outer|routes?|server|api|fastify|express)\.(get|post|put|patch|delete|del|all|route|ws|use)\s*\(\s*([''"`][/*]|[\[{/]|$)'
          - '\(\s*_?(req|request)(:[^,]+)?,\s*_?(res|resp|response|reply|h)\b|\(\s*\{[^}]*\}(: Request)?,\s*res\b|\b(createServer|WebSocket\.?Server)\s*\('
          - '\b(req|request|ctx|c\.req)\.(body|query|params?|headers|cookies|files?|url|originalUrl|path|payload|formData|nextUrl)\b'
          - '\bevent\.(body|queryStringParameters|pathParameters|Records)\b'
          - '@(Get|Post|Put|Patch|Delete|All|Query|Mutation|Subscription|MessagePattern|EventPattern|SubscribeMessage|GrpcMethod)\('
          - '\bexport (async function|function|const) (GET|POST|PUT|PATCH|DELETE|loader|action|handler|getServerSideProps)\b|\bexports\.handler\b'
          - '[pP]rocedure\s*\.(input|query|mutation)\(|\(\s*(parent|root|_|obj),\s*(args|\{[^}]*\}),\s*(context|ctx)'
          - '\b(socket|ws|io|conn|client|ipcMain)\.(on|handle)\(\s*[''"](message|data|[a-z]+[:_ -]\w)|\b(addEventListener|on)\(\s*[''"]message[''"]'
          - '\bonmessage\s*=|\.consume\(\s*[''"\w]+,|\bMeteor\.(methods|publish)\('
          - '\b(location\.(hash|search)|document\.(URL|referrer|cookie)|window\.name)'
      # Events of a socket, other than those of its life cycle.
      - grep: '\b(\w*[sS]ocket|wss?|io|nsp)\.on\(\s*[''"]\w'
        unless: '\.on\(\s*[''"](error|close|end|open|timeout|drain|finish|connect|disconnect|reconnect\w*|connect_error)[''"]'
      - grep:
          # Middleware, typed requests, and handlers that a framework finds by their wrapper.
          - '\(\s*ctx(: [\w.<>]+)?,\s*next\b|\(\s*_?(req|request): \w*(Request|IncomingMessage)\b|\b(canActivate|async fetch)\(\w+.*\{$'
          - '\b(define(Cached)?EventHandler|onRequest|onCall|(Bun|Deno)\.serve)\(|\bexport const (load|actions)\b|\bexport (default )?(async )?function (middleware|handler)\('

  - id: sql-injection
    select:
      - grep:
          - '\.(query|execute|raw|unsafe|\$(query|execute)RawUnsafe|(where|orderBy|having|join)Raw|literal)\s*\(\s*($|`|[''"].*[''"]\s*\+|\w*(sql|SQL|[qQ]uery|stmt)|q\b)'
          - '\bdb\.(run|all|get|each|exec|prepare)\('
          # Code that quotes values or names for a statement.
          - '\b(escapeId|quoteIdentifier|escapeLiteral|quoteTable)\(|[''"`] ?(SELECT|WHERE|FROM|LIMIT|OFFSET|ORDER BY|IN) \(?([''"]\s*\+|\$\{)'
      # Query builders bind values, but not the names of columns.
      - grep: '\.(orderBy|addOrderBy|groupBy)\(\s*(`.*\$\{|[\w.]*([sS]ort|[oO]rder)\w*\s*[,)])|\.(andWhere|orWhere|where|having)\(\s*(`.*\$\{|[''"].*[''"]\s*\+)'

  - id: query-injection
    select:
      - grep:
          - '\$(where|regex|function)\b'
          - '\.(findOne\w*|findAll|update(One|Many)|delete(One|Many)|find)\(\s*(\{.*\b(user|name|email|login|token|pass)|query\b|filter\b)'
          - '\bxpath\.(select|evaluate)\w*\(|\(\w+=(\$\{|[''"]\s*\+)'

  - id: command-injection
    select:
      - grep:
          - '(^|[^\w.])(exec|execFile|spawn|execa|execCommand|shellExec|runCommand)(Sync|Async|Promise|P)?\s*\('
          - '\.(execSync|execFile|execFileSync|spawn|spawnSync|execAsync)\s*\(|\bshell\s*:\s*true'
          - '\b(cp|child\w*|[cC]hildProcess|proc\w*|shell\w*|sh|ssh)\.(exec|fork|openExternal)\s*\('
          - '\.exec\)?\s*\(\s*([''"`\[]|\w*([cC]md|[cC]ommand))|\bpromisify\([\w.]*exec'
          # A command line that is built in one place and run in another.
          - '([cC]md|[cC]ommand)(Line|Str|String)?\s*(\+=|[=:]\s*(`.*\$\{|.*[''"]\s*\+|.*\+\s*[''"]|.*\.join\(|.*\bformat\()|\.push\()'
          - '\barg[sv]\.(join\([''"] |push\([''"`]-)'
          - '[''"`](git|npm|sudo|curl|wget|ping|rm|cp|mv|ls|cat|tar|unzip|ssh|kill|ps|docker|ffmpeg|convert|open|node|python3?|which|grep) [^''"`]*([''"]+\s*\+|\$\{)'
      # A command line for any program: a name, a flag, and then something else.
      - grep: '[(=,]\s*[''"`][a-z][\w.-]+( [a-z]+)? --?[a-zA-Z][^''"`]*([''"]+\s*\+|\$\{)'
      # Git takes an argument that starts with a dash for an option.
      - grep: '\b(git|simpleGit\([^)]*\))\.(clone|fetch|pull|listRemote|raw|checkout)\(\s*[a-z\[]'

  - id: code-injection
    select:
      - grep:
          - '\bFunction\s*(\(|\.(apply|call)\()'
          - '\b(runIn(New|This)?Context|compileFunction|vm\.Script|NodeVM|safeEval|globalEval|execScript|executeJavaScript|math(js)?\.eval\w*)\b'
          - '\bset(Timeout|Interval)\(\s*[''"`]|\beval\)\('
          - '(^|[^\w.])(require|import)\(\s*([a-zA-Z_]|`.*\$\{|[''"][^''"]*[''"]\s*\+)'
          - '\b(ejs|pug|jade|[hH]andlebars|nunjucks|doT|dot|swig|[mM]ustache|_|lodash)\.(render|renderString|compile|template)\('
          - '\.render\(\s*[^''"`<\s(].*\breq\.'
          # Source code that is put together as text.
          - '[''"`]\s*(\(?function\b[ \w]*\(|return |var \w+ ?=|with ?\(|new \w+\().*([''"]\s*\+|\$\{)|\b(code|source|src|js)\s*\+='
          - '\w\[(\w+\.)*(action|method|methodName|cmd|command|fn|func|handler)\]\s*\('

  - id: xss
    select:
      - grep:
          - '\b((inner|outer)HTML\s*\+?=\s*([^=\s''"]|[''"][^''"]|$)|insertAdjacentHTML|dangerouslySetInnerHTML|createContextualFragment|bypassSecurityTrust|trustAsHtml|srcdoc\b|parseHTML\(|unsafeHTML\(|SafeString\(|htmlSafe\(|document\.write)'
          - '\.html\(\s*([^)\s''"]|[''"][^''"]*[''"]\s*\+|$)|(\$|\))[\w.]*\.(append|prepend|after|before|replaceWith|wrap|appendTo)\(\s*[^)\s]'
          # jQuery takes a string that starts with "<" for markup.
          - '(\$|\bjQuery)\(\s*([\w.]*([sS]elector|[tT]arget|href|hash|[hH]tml|[cC]ontent|[tT]emplate|[tT]ext)\s*\)|(\w+\.)?(options?|opts|settings|_?config)\.|[''"][^''"]*[''"]\s*\+|.*\.(attr|data|getAttribute)\([^)]*\)\s*\))'
          # Markup that is joined to, or formatted with, something else.
          - '[''"`][^''"`]*</?[a-z][a-z0-9]*[\s>].*([''"]\s*\+|\$\{)|\+\s*[''"][''"]?\s*/?(>|</)|^\s*<[a-z].*(="|>)[^{]*\$\{|</?[a-z]+[ >].*%s'
          - '\b(href|src|title|alt|value|class|id)=\\?["''][''"]\s*\+|\b(html|markup)\s*\+='
          - '\b(res|response|reply)\.(send|write|end)\(\s*([^)\s''"]|[''"].*\+)|\bctx\.body\s*=|\.(href|src)\s*=\s*[a-z]'
          - '\bsetAttribute\(\s*([''"](href|src|on\w+)|[a-z])|\.attr\(\s*[''"](href|src)[''"],\s*[a-z]|javascript:[''"/]'
      # Markdown that lets markup through.
      - grep: '\bhtml\s*:\s*true\b|\bmarked(\.parse)?\(\s*[a-z]|\.makeHtml\(|\brehypeRaw\b'

  - id: path-traversal
    select:
      - grep:
          - '\b(readFile|writeFile|appendFile|createReadStream|createWriteStream|sendFile|sendfile|readdir|unlink|symlink|rimraf|copyFile|outputFile)(Sync)?\s*\(\s*([^''"\s)]|[''"][^''"]*[''"]\s*\+|$)'
          - '\b(fs|fse|fsp)\.(l?stat|exists|open|rename|rm|rmdir|link|mkdir|remove|copy|move)(Sync)?\(|\bres\.download\('
          - '\b(join|resolve|normalize)\(.*\b(url|uri|pathname|entry|header|originalname|file[nN]ame|decodeURI\w*)\b'
          - '\b(entry|header)\.(path|fileName|entryName|linkname|name)\b|\b(multer|formidable|serveIndex|express\.static|extractAllTo)\(|\.mv\('
      # A name that is joined to the folder which it must stay in.
      - grep: '\bpath\.(join|resolve)\([\w.]*\b(root|base|dest|(root|base|public|static|upload|dest)(Dir|Path)), [a-z][\w.]*\)|\btar\.(x|extract|Extract)\(|\bsend\(req\b'

  - id: ssrf
    select:
      - grep:
          - '(^|[^\w.])(fetch|axios|got|request|needle)\(\s*(\w*([uU]rl|URL|[uU]ri|link|target|href)|req\.|`\$\{)'
          - '\b(axios|got|needle|superagent|https?|request)\.(get|post|put)\(\s*[^''"\s]|\.request\(\s*($|[a-z{])'
          - '\b(page\.goto|net\.connect|createProxyMiddleware|proxy\.web)\('
      # A test for an inner address, which another spelling may pass.
      - grep: '\bis(Private|Public|Loopback|Internal|Local)(I[pP]\w*|Address|Host\w*)\(|\bip\.is(Private|Public|Loopback)\('

  - id: deserialization
    select:
      - grep: '\b((yaml|YAML|jsyaml|jsYaml)\.(load|loadAll)|v8\.deserialize|cryo\.parse|deserialize|deepDeserialize)\('

  - id: xxe
    select:
      - grep: '\b(parseXml(String)?\(|noent\b|resolveEntities\b|processEntities\b|dtdload\b)'

  - id: open-redirect
    select:
      - grep:
          - '\bredirect\(\s*(\d+,\s*)?([a-zA-Z`]|[''"][^''"]*[''"]\s*\+)|\blocation(\.href)?\s*=\s*[a-zA-Z`]'
          - '\b(location\.(assign|replace)|window\.open|res\.location)\(\s*[a-zA-Z`]|[''"]?\bLocation[''"]?\s*[,:]\s*[a-zA-Z`]'

  - id: header-injection
    select:
      - grep: '\b(setHeader|res\.(set|header|append))\(\s*([a-z]|[''"][\w-]+[''"],\s*([a-z`]|.*\+))|[xX]-[fF]orwarded-|\\r\\n[''"]\s*\+'

  - id: prototype-pollution
    select:
      # A write under a computed key, unless the key is plainly a number, a constant or a record's id.
      - grep: '[\w\])]\[[a-zA-Z_$][\w$.]*(\[[^\]]+\]|\([^)]*\))?\]\s*(\|\||\?\?)?=([^=>]|$)'
        unless: '^[^=]*\[(i|j|n|x|y|idx|index|pos|offset|len|count|\w+\.length|[A-Z]\w*(\.\w+)?)\]\s*=[^\[]*$|^[^=\[]*\[([\w.]*(Id|ID|_id)|(\w+\.)*\w?id)\]\s*='
      - grep:
          # A walk down a path of keys.
          - '\b(obj|object|o|cur|curr|current|target|node|ref|acc|parent|ctx|context|root|result|data|value)\s*=\s*(obj|object|o|cur|curr|current|target|node|ref|acc|parent|ctx|context|root|result|data|value)\[[a-z]'
          - '__proto__|[''"]constructor[''"]'
          - '\b(defaultsDeep|mergeDeep|deepMerge|deepmerge|deepExtend|deepAssign|mergeWith|setWith|zipObjectDeep|unflatten|_\.(merge|set))\s*\('
          - '\bextend\(\s*true\b|\bfunction\s+_?(merge|extend|assign|mixin|defaults|set(Path|Value|In|Deep|Prop)\w*)\s*\('
      # A walk by reduce, and a change to what a computed key gives.
      - grep: '\.reduce\(.*=>\s*\(?(\w+ && )?\w+(\?\.)?\[[a-z]\w*\]\s*[,)|]|\bdelete \w+\[.*\]\[[a-z]|\bObject\.assign\(\w+\[[a-z]'

  - id: mass-assignment
    select:
      - grep: '\.\.\.(req|request)\.body|\b(assign|create|update\w*|build|new [A-Z]\w+)\(.*\breq\.body\s*[,)]'

  - id: costly-regex
    select:
      - grep:
          # A literal with a repeat that is followed by something that can fail.
          - '(^|[=(,:;!&|?\[{>]|\breturn)\s*/([^/*\\\[]|\\.|\[(\\.|[^\]\\])*\])(\\.|\[(\\.|[^\]\\])*\]|[^/\\\[])*([*+]|,\d*\})(\\.|\[(\\.|[^\]\\])*\]|[^/\\\[])+/[dgimsuvy]*\s*([.,;:?)\]}]|$|/[/*]|&&|\|\|)'
          # A pattern that is built at run time, and the strings that it is built from.
          - '\bRegExp\s*\(|[''"`].*(\(\?:.*[*+]|\\\\[sSwWdD][*+]|\[\^.*\][*+])'

  - id: weak-sanitizer
    select:
      - grep:
          # Replacing the characters that matter to markup, shells, paths and quoting.
          - '\.replace(All)?\(\s*(/(\(|\[|\\)*(\.\\?\.|[<>&"''`]|\\\\|script|javascript|on\\w)|/\[[^\]]*[<>"''`;$]|/\\?[^\w\s]/,|[''"](\.\.|[<>&''"`$*;|{\[/]|\\[''"\\n]|%))'
          - '(\bfunction\s+|\b(const|let|var)\s+|\.|^\s*)_?(sanitiz|sanitis|escape|unescape|strip(Tags|Html|HTML|Script)|isSafe|safe[A-Z]|quote|shellEscape|encodeHtml|htmlEncode|htmlEscape|cleanUrl|isValid(Url|URL|Path|Host|Origin)|isAllowed|validate(Url|URL|Link|Path))\w*\s*(\([^)]*\)\s*(:[^={]+)?\{|[=:]\s*(async\s*)?(function|\(|\w+\s*=>))'
          - '\b\w*([uU]rl|URL|[hH]ost|[hH]ostname|[oO]rigin|href|[rR]eferr?er|protocol)\.(indexOf|includes|startsWith|endsWith|match)\('
          - '\.(indexOf|includes|startsWith)\(\s*[''"](\.\.|javascript:|data:|https?:)|\b(url|URL)\.(parse|resolve)\('

  - id: authentication
    select:
      - grep:
          - '\b(jwt|jws|jsonwebtoken|JWT)\.(sign|verify|decode)\(|\b(jwtDecode|expressJwt|ignoreExpiration|passport\.use|bcrypt\.compare\w*|res\.cookie)\b'
          - '\balgorithms?\s*:\s*\[?[''"](none|HS)|\breq\.session\.\w+\s*=[^=]'
      - grep:
          - '([pP]assword|[sS]ecret|[sS]ignature|[hH]mac|[dD]igest|apiKey|[a-z]Token)\s*[!=]==?\s*[a-z]|[!=]==?\s*[\w.]*([pP]assword|[sS]ecret|[sS]ignature)\b'
          - '(\bfunction\s+|\b(const|async)\s+|\b(this|exports)\.)\w*([lL]og[iI]n|[aA]uthenticate|[aA]uthori[sz]e|isAdmin|[vV]erify(Token|Sig|Pass)|[cC]heck(Auth|Pass|Perm|Token))\w*\s*(\(.*\{|=\s*(async|function|\())'
        unless: '^[^&|]*[!=]==?\s*(null|undefined)\b[^&|]*$'
      - grep: '\b(sig|mac|hmac|token|otp)\s*[!=]==?\s*(expected|computed|stored|valid)|\b(expected|computed)(Sig|Mac|Hash|Token)\w*\s*[!=]==?'

  - id: weak-crypto
    select:
      - grep:
          - '\bcreateHash\(\s*[''"](md[45]|sha1|MD5|SHA1)|\b(create(Cipher|Decipher)(iv)?|pseudoRandomBytes|randomBytes|md5|sha1)\(|\bCryptoJS\.'
          - '\bMath\.random\b'

  - id: data-exposure
    select:
      - grep:
          - '\b(console|log|logger)\.\w+\(.*([{,+(]\s*[\w.]*([pP]assword|[sS]ecret|[aA]ccessToken|apiKey|credentials)\b|process\.env\s*[,)])'
          - '\b(send|json|end|write)\(.*\b(err|error|e)(\.stack|\))|\b(localStorage|sessionStorage)\.setItem\(.*([tT]oken|[pP]ass)|\bpostMessage\(.*[''"]\*[''"]'
      # A client that follows a redirect may take its credentials along.
      - grep: '\bheaders(\.|\[[''"]|\.get\([''"])([lL]ocation|[aA]uthorization|[pP]roxy-[aA]uthorization)\b'
      - grep: '\bheaders(\.|\[[''"])[cC]ookie([''"]\])?\s*=[^=]'

  - id: insecure-setting
    select:
      - grep:
          - '\b(rejectUnauthorized|strictSSL|httpOnly|secure|webSecurity|contextIsolation|autoescape|escapeHtml|sanitize|csrf|contentSecurityPolicy)[''"]?\s*[:=]\s*false'
          - '\b(nodeIntegration|noEscape|allowDangerousHtml|introspection|insecure)\s*:\s*true|NODE_TLS_REJECT_UNAUTHORIZED'
          - 'Access-Control-Allow-(Origin|Credentials)|\b(cors|session|cookieSession|cookieParser|errorhandler|express)\(|[''"]0\.0\.0\.0[''"]|\b0o?777\b'
          - '[''"]/tmp/'

  - id: memory-safety
    select:
      - grep: '\b(Buffer|Buffer\.allocUnsafe\w*)\(\s*[a-zA-Z]'

  - id: resource-exhaustion
    select:
      - grep:
          - '\bzlib\.(inflate|gunzip|unzip|brotliDecompress|create(Gunzip|Inflate|Unzip))\w*\(|\bon\(\s*[''"]data[''"].*\+=|\b(body|data)\s*\+=\s*chunk'
          # These throw on bad input, which ends a process that does not catch it.
          - '\bdecodeURI(Component)?\(|\bJSON\.parse\((req|msg|message|body|payload|packet)\b'

  - id: supply-chain
    select:
      - grep: '[''"`]http://[^''"`\s]*(\.(exe|zip|tgz|gz|jar|sh|msi|dmg|js)[''"`]|download|release|mirror)'
      - grep: '([uU]rl|URL|[uU]ri|[hH]ost|[bB]ase|[rR]egistry|[cC]dn|CDN)\w*[''"]?\s*(=|:|\|\|)\s*[''"`]http://\w'
        unless: '//(localhost|127\.|www\.w3\.org|example\.)|\btaglib\b'
