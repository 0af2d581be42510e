# Python, with Django, Flask, FastAPI, aiohttp, Tornado and their like.
language: python
modules: [pickle, cPickle, marshal, dill, cloudpickle, joblib, jsonpickle, shelve, torch, yaml, subprocess, os, shutil, pexpect, pty,
  requests, httpx, urllib3, etree, minidom, sax, jwt, hashlib, random, tarfile, zlib, gzip, markdown]
rules:
  - id: entry-point
    select:
      - grep:
          - '^\s*@(\w+\.)*(route|get|post|put|patch|delete|websocket|api_route|api_view|view_config|expose|action|whitelist)\b'
          - '\bdef \w+\(\s*((self|cls),\s*)?(request|req)\s*[,):]'
          - '\b(request|req)\.(args|form|values|files|json|get_json|data|get_data|cookies|headers|GET|POST|FILES|COOKIES|META|body|params|query|query_params|query_string|match_info|post|url|stream)\b'
          - '\bdef (do_[A-Z]+|on_(get|post|put|patch|delete|message)|render_[A-Z]+|resolve_\w+\(\s*\w+,\s*info|mutate|lambda_handler|\w+\(event, context|(post|put|patch)\(self|(get|delete)\(self(, (\w*(id|name|slug)|\*args.*))?\)|form_valid|get_(queryset|object)\()'
          - '\bself\.(get_(query_|body_|secure_)?(arguments?|cookie)\(|rfile\b|request\.recv\b|send_response\()|\b(user_input|SimpleCookie)\b'
          - '\b(params|form|cookies?)(\[[''"]|\.get\()|\bcgi\.FieldStorage\b|\bparse_qsl?\(|\benviron\[[''"](QUERY_STRING|PATH_INFO|wsgi\.input|HTTP_)'
          - '^\s*@(\w+\.)*(task|shared_task|actor|on|subscriber|consumer|tool|mutation)\b|@strawberry\.field|\(self, request, context\)'
          - '\bon_message_callback\s*='
          - '\b(add_url_rule|add_route|add_resource|add_static|router\.add_\w+|urlpatterns|permission_classes|authentication_classes)\s*[(=]'
          - '\bclass \w+\(.*(ViewSet|APIView|Resource|RequestHandler|Mutation|ObjectType)\b'
          - '\bsys\.stdin\.read|(^|[\s=(])(raw_)?input\(|@click\.argument\('
      # Handlers that only an OpenAPI file names.
      - files: ['**/{api_views,controllers}/*.py', 'controllers.py']
      - grep:
          # Servlets, protocols, consumers and middleware.
          - '\bdef (on_[A-Z]{3,}|_async_render_[A-Z]+|on_\w+_request|(data|line|string|datagram)(Received|_received)|receive(_json)?|process_(request|view)|perform_(create|update|destroy))\(|\bdef (create|update)\(.*\bvalidated_data\b'
          - '\bdef \w+\(.*\b(environ, start_response|scope\b.*\breceive\b.*\bsend)\b|^\s+(self, )?request: \w*Request\b|@\w+\.(before_request|middleware)\b'
          # A row of a route table, whose handler is then a callee.
          - '^\s*(re_path|path|url|Route|web\.(get|post|put|delete))\(r?[''"][^''"]*[''"], *[\w.]+[,)]'

  - id: sql-injection
    select:
      - grep:
          - '\.(execute(many|script|_sql|_query)?|raw|extra|read_sql(_query)?|mogrify|exec_driver_sql|fetch(row|val))\s*\(\s*([^)\s]|$)'
          - '\b(RawSQL|literal_column)\('
          - '(^|[\s(=]|\b(sa|sqlalchemy|db)\.)text\(\s*(f[''"]|[''"].*[''"]\s*(%|\+|\.format)|\w*(sql|query))'

  - id: query-injection
    select:
      - grep:
          - '\.(find_one\w*|update_(one|many)|delete_(one|many)|search_s|search_ext_s|xpath)\(|\.(find|aggregate)\(\s*[\[{]|\$where\b|\bsearch_filter\b'
          - '\.(find|findall|iterfind)\(\s*(f[''"]|[''"].*\[.*[''"]\s*(%|\+|\.format))'
      # The caller chooses the fields of a query.
      - grep: '\.(filter|exclude|annotate|alias|aggregate)\(\*\*|\.order_by\(\*?\w*(sort|order)\w*\)'
      # An LDAP filter.
      - grep: '\((uid|cn|mail|member\w*|sAMAccountName|userPrincipalName)=(\{|%s|%\(|[''"] ?\+)'

  - id: command-injection
    select:
      - grep:
          - '\b(os\.(exec[lv]\w*|spawn\w+|popen\d|startfile)|commands\.get\w+|pexpect\.\w+|pty\.spawn|create_subprocess_\w+|exec_command|Popen|check_output|check_call|getoutput|getstatusoutput)\s*\('
          - '\b(cmd|command)\w*\s*\+?=\s*(f[''"]|[''"].*[''"]\s*(%|\+|\.format))'
      # Git takes an argument that starts with a dash for an option.
      - grep: '\bclone_from\(|\.git\.(clone|fetch|pull|ls_remote|checkout|archive|execute)\('

  - id: code-injection
    select:
      - grep:
          - '(^|[^\w.])(exec|execfile|compile|__import__)\s*\(|\b(import_module|run_path|load_source|sympify)\(|\b(globals|locals)\(\)(\[|\.get)'
          - '\b(render_template_string|Template)\s*\(|(\b[a-z_]\w*|\))\.from_string\(|\.format(_map)?\(.*\b(request|user|config)\s*[=,)]'
          - '\bgetattr\([^,]+,\s*[a-z][^,]*\)\('
      # Data frames evaluate their queries.
      - grep: '\b(\w*df|\w*frame)\.query\(\s*(f[''"]|[a-z_]+\s*[,)])|\b(numexpr|ne)\.evaluate\(|\bparse_expr\('

  - id: xss
    select:
      - grep:
          - '\b(mark_safe|Markup|SafeString|HTMLResponse|HttpResponse|make_response)\s*\(\s*([^)\s]|$)|\b(self|wfile|response)\.write\('
          # Markup that is joined to, or formatted with, something else.
          - '</?(a|b|p|br|h[1-6]|div|span|td|li|img|script|html|body|title|input|form|pre|option|textarea|strong)\b.*([''"]\s*(\+|%\s|\.format\b)|\{[\w.]*[}\[(]|%s|%\()'
      # Markdown lets markup through.
      - grep: '\b(markdown2?\.markdown|mistune\.html)\('

  - id: path-traversal
    select:
      - grep:
          - '\b(send_file|send_from_directory|FileResponse|static_file|serve_file|extractall|unpack_archive|secure_filename)\s*\('
          - '\b(tar|zip|archive)\w*\.extract\(|\.save\(.*(path|name|dir|folder)|\b(file|upload|f)\w*\.filename\b'
          - '(^|[^\w.]|\b(io|os|codecs|aiofiles|tarfile)\.)open\s*\(\s*([^''")\s]|[''"][^''"]*[''"]\s*[+%.])'
          - '\b(os\.(remove|unlink|rename|listdir|symlink)|shutil\.(rmtree|move|copy\w*))\(|\.(read|write)_(text|bytes)\('
          - '\bpath\.join\(.*\b(file_?name|upload\w*|user\w*|UPLOAD\w*|MEDIA\w*)\b'
      # A name that is joined to the folder which it must stay in.
      - grep: '\b(path\.join|Path)\([\w.]*\b_?(root|base|dest|(root|base|static|upload|dest|storage|data|cache)_(dir|path))\w*, [a-z][\w.]*\)|\.startswith\((str\()?[\w.]*\b_?(root|base_(dir|path))'

  - id: ssrf
    select:
      - grep:
          - '\b(requests|httpx|aiohttp|urllib3|session|client|http)\.(get|post|put|patch|delete|head|request|stream)\(\s*($|f[''"]|\w*(url|uri|URL|link|endpoint|target|host)|[''"]http.*[''"]\s*[+%.])'
          - '\b(requests|httpx)\.(get|post|request)\(\s*\w'
          - '\b(urlopen|urlretrieve|HTTPS?Connection|AsyncHTTPClient|create_connection|pycurl\.Curl|request\.Request|urllib2\.Request)\('

  - id: deserialization
    select:
      - grep:
          - '\b(yaml\.(load_all|full_load)|(marshal|dill|cloudpickle|joblib|torch)\.loads?|jsonpickle\.decode|shelve\.open|read_pickle|Unpickler)\('
          - '\b(allow_pickle|trust_remote_code)\s*=\s*True|\b__reduce__\b'
      # Names and models that load code.
      - grep: '(^|[^\w.]|\bpydoc\.)locate\([a-z]|\b(keras|models)\.load_model\(|\bhydra\.utils\.instantiate\('

  - id: xxe
    select:
      - grep:
          - '\b(etree|ET|ElementTree|minidom|pulldom|sax|objectify|xmltodict)\.(parse|parseString|fromstring|XML|iterparse)\('
          - '\b(XMLParser|make_parser|parseString)\(|\b(resolve_entities|feature_external_ges)\b'

  - id: open-redirect
    select:
      - grep: '\b(redirect|HttpResponseRedirect|RedirectResponse|HTTPFound|HTTPSeeOther)\(\s*([^''"\s]|$|[''"][^''"]*[''"]\s*[+%.])'
        unless: '(redirect|Redirect)\((url_for|reverse)\('

  - id: header-injection
    select:
      - grep:
          - '\b(send_header|set_header|add_header|putheader|get_host)\(|X[-_](Forwarded|FORWARDED)|\bHTTP_HOST\b'
          # A log line that holds text from outside.
          - '\b(log|logger|logging)\.\w+\(.*[{,+%(]\s*[\w.]*\b(username|email|user_agent|referr?er|input|payload|query|comment)\b'
          - '\b\w*(f|log|file)\.write\(.*(\{\w+\}|%s|\+ ?\w).*\\n|\bopen\(.*\.log[''"],\s*[''"]a'

  - id: mass-assignment
    select:
      - grep: '\*\*\s*(request\.|(data|payload|body|form|params|json)\b)|\bsetattr\(\w+,\s*(k|key|field)\b|\bfields\s*=\s*[''"]__all__|__dict__\.update\('

  - id: costly-regex
    select:
      - grep: '\bre(gex)?\.(compile|match|search|fullmatch|sub|findall|finditer|split)\(\s*($|[a-z_]{3}|r?f|.*[*+].*[*+$])|\br[''"].*[*+}]\)[*+]'

  - id: weak-sanitizer
    select:
      - grep:
          - '\bdef \w*(saniti[sz]e|escape|is_safe|safe_|_safe|is_allowed|allowed_|blacklist|whitelist|valid\w*_(url|path|host|file|input))'
          - '\.replace\(\s*[''"](\.\.|<|[''";|&]|script)'
          - '\b(url|host|hostname|origin|netloc|referr?er)\.(startswith|endswith)\(|\.(com|org|net)[''"] (not )?in \w'
      - grep: '\burl(parse|split)\(.*\)\.(netloc|hostname|scheme)\b|\.(netloc|hostname) ([!=]=|(not )?in) '

  - id: authentication
    select:
      - grep:
          - '\bjwt\.(decode|encode)\(|\bverify_signature\b|\b(set_cookie|set_secure_cookie|check_password\w*|set_password|login_user)\('
          - '\bsession\[[''"]\w+[''"]\]\s*=[^=]'
          - '\bdef \w*(log_?in|log_?out|sign_?in|sign_?up|register_user|create_user|authenticate|authori[sz]e|is_admin|passw|_token|api_?key|_otp|mfa|session)\w*\('
          - '\b(password|passwd|pwd|token|secret|signature|otp)\w*[''"]?\]?\s*[!=]=\s*[a-z]|[!=]=\s*[\w.]*(password|secret|signature)\b|\.password\s*=\s*\w'
          - '\bdef \w+\(.*\b(password|passwd|pwd)\b|\b(if|assert)\b.*(\bis_admin\b|\brole[''"]?\]?\s*[!=]=|==\s*[''"]admin[''"])|\bAllowAny\b'
      # A comparison that may leak its time.
      - grep: 'digest\(\) *[!=]=|[!=]= *hmac\.'

  - id: weak-crypto
    select:
      - grep:
          - '\b(md5|sha1|md4|MD5|SHA1|ARC4|DES3?|Blowfish|TripleDES)(\.new)?\(|\bhashlib\.new\(|\b(MODE_ECB|MODE_CBC|modes\.ECB|AES\.new|Fernet\()'
          - '\bsha(256|512)\(.*(pass|pwd)|\bb64encode\(.*(pass|session|token|user)'
          - '\brandom\.(random|randint|randrange|choices?|getrandbits|sample|seed)\(|(^|[^.\w])(randint|randrange)\(|\buuid1\('
          - '\bdef \w*(encrypt|decrypt|hash_pass|generate_(key|code|secret|id))\w*\(|\b(pbkdf2_hmac|gensalt|rot_?13|RSA\.generate)\b'
          - '\bb64decode\(.*(pass|session|token|cookie|user)'

  - id: data-exposure
    select:
      - grep:
          - '\b(print|debug|info|warning|warn|error|exception|critical)\(.*([{,+%(]\s*[\w.]*(password|passwd|secret|token|api_key|card|ssn)\b|\brequest\.)'
          - '\btraceback\.format_exc\(|\breturn\b.*\b(str|repr)\((e|ex|exc|err|error)\)|\b(dict|str|jsonify|dumps)\(os\.environ'
          - '[''"](password\w*|passwd|ssn|secret|api_key|credit_card|card_number)[''"]\s*:\s*[a-z]'
          # Sensitive fields of a model, a form or a serialiser.
          - '\b\w*(password|passwd|pwd|secret|token|api_key|ssn|social_security|card|card_number|cvv|iban|account_num\w*|routing_num\w*)\s*(:.*)?=\s*(\w+\.)?(\w*Column|mapped_column|\w*Field)\('
          - '\b(fields|exclude)\s*=.*[''"](password|is_staff|is_superuser|is_admin|role)[''"]'
          # Connections that carry credentials.
          - '\b(password|passwd|pwd)=(\{|%s|%\(|[''"] ?\+)'
          - '\b(create_pool|create_engine|MongoClient|FTP|Telnet|SMTP|(psycopg2?|pymysql|MySQLdb|connector|pyodbc)\.connect)\('
          - '[''"]http://.*(login|token|key|passw|auth)'

  - id: insecure-setting
    select:
      - grep:
          - '\b(verify|verify_ssl|ssl_verify|check_hostname|autoescape|secure|httponly|csrf|xsrf_cookies|\w+_(SECURE|HTTPONLY|CSRF_ENABLED))[''"]?\]?\s*[=:]\s*(False|None)'
          - '\b(CERT_NONE|_create_unverified_context|AutoAddPolicy|PROTOCOL_(SSLv[23]|TLSv1)|csrf_exempt|csrf\.exempt)\b'
          - '\b(debug|DEBUG|TESTING|PROPAGATE_EXCEPTIONS)[''"]?\]?\s*[=:]\s*True'
          - '\b(ALLOWED_HOSTS|CORS_\w+|allow_origins|graphiql|MIDDLEWARE\w*|PASSWORD_HASHERS|middlewares)\s*='
          - '\b(CORS|Flask|FastAPI|Application|jinja2\.Environment|DebuggedApplication)\(|\b(app|application|uvicorn|socketio)\.run\(|[''"]0\.0\.0\.0[''"]'
          - 'Access-Control-Allow|X-XSS-Protection|Content-Security-Policy'
          - '\bmktemp\(|\b(chmod|umask)\(|[''"]/tmp/|\b0o?777\b'
      - files: ['{settings,config}.py', '**/settings/{base,common,prod,production}.py']

  - id: resource-exhaustion
    select:
      - grep: '\b(zlib|gzip|bz2|lzma)\.decompress\(|\b(range|sleep)\(\s*(int|float)\('

  - id: debug-server
    select:
      - grep: '^\s*(app|application)\.run\((.*[''"]0\.0\.0\.0[''"].*\bdebug\s*=\s*True|.*\bdebug\s*=\s*True.*[''"]0\.0\.0\.0[''"])'
