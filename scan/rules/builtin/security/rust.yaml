# Rust, with Actix, Axum, Rocket and Tonic.
language: rust
modules: [process, reqwest, ptr]
rules:
  - id: entry-point
    select:
      - grep:
          - '#\[(\w+::)?(get|post|put|patch|delete|route|handler|command)\(\s*"|#\[tauri::command|\.route\(\s*"|\b(Json|Query|Path|Form)\(\w+\): '
          - ': (web::(Json|Query|Path|Form)<|HttpRequest\b|Multipart\b|(tonic::)?Request<)|\benv::args\('
      - grep: '\b(req|request): &?(mut )?(\w+::)?\w*Request<|\b(State|Extension|TypedHeader)\(\w+\): |: (ServiceRequest|WebSocketUpgrade)\b|\bfn from_request(_parts)?\('

  - id: memory-safety
    select:
      - grep:
          - '\b(transmute|from_raw_parts(_mut)?|get_unchecked(_mut)?|set_len|copy_nonoverlapping|assume_init|from_utf8_unchecked|Box::from_raw|ptr::(read|write|copy)\w*)(::<.*>)?\('
          - '\bunsafe impl\b.*\b(Send|Sync)\b'

  - id: sql-injection
    select:
      - grep: '\b(query|query_as|query_one|query_row|sql_query|execute|batch_execute|prepare|raw_sql)(::<.*>)?\(\s*&?(format!|\w*(sql|query)|q\b|\()'

  - id: command-injection
    select:
      - grep: '\bCommand::new\('

  - id: code-injection
    select:
      - grep: '\b(Library::new|Tera::one_off|render_str|render_template)\(|\.eval(::<.*>|_\w+)\('

  - id: xss
    select:
      - grep: '\b(PreEscaped|RawHtml|set_inner_html|from_html_unchecked)\(|\bHtml\(format!|\bformat!\(.*<(a|p|div|span|td|li|script|h[1-6])\b.*\{'

  - id: path-traversal
    select:
      - grep: '\b(NamedFile::open\w*|File::(open|create)|fs::(read|read_to_string|write|remove_file|remove_dir_all))\(\s*[&a-z]|\.(unpack|mangled_name)\('
      - grep: '\b(root|base|dest|dst|\w*dir)\w*\.join\(\s*&?[a-z]'
      - grep: '\bfs::(symlink|hard_link|create_dir|rename|copy|set_permissions)\('

  - id: ssrf
    select:
      - grep: '\b(reqwest::(blocking::)?get|ureq::(get|post)|client\.(get|post|request)|TcpStream::connect)\(\s*[&a-z]'

  - id: open-redirect
    select:
      - grep: '\bRedirect::(to|temporary|permanent|found)\(\s*[&a-z]|\bheader::LOCATION\b'

  - id: authentication
    select:
      - grep:
          - '\b(insecure_disable_signature_validation|dangerous_insecure_decode|DecodingKey::from_\w+|Cookie::(build|new))\('
          - '(password|secret|signature) [!=]= [&a-z]'

  - id: weak-crypto
    select:
      - grep: '\b((Md5|Sha1|Rc4|Des)::(new|digest)|md5::compute|seed_from_u64|Nonce::from_slice)\('

  - id: insecure-setting
    select:
      - grep:
          - '\b(danger_accept_invalid_\w+|SslVerifyMode::NONE|Cors(Layer)?::(very_)?permissive|allow_any_origin|ServerCertVerifier for)\b'
          - '\.(http_only|secure)\(false'

  - id: resource-exhaustion
    select:
      - grep: '\b(with_capacity\(|vec!\[0\w*; )\w*(len|length|size|count) as usize|\b(Gz|Zlib|Deflate)Decoder::new\(|\bbincode::deserialize'

  - id: parsing
    select:
      # A number from the wire.
      - grep: '\b(u16|u32|u64|usize)::from_(be_bytes|str_radix)\(|\.(get|read)_u(16|32|64)\(|\bheader::CONTENT_LENGTH\b|\bhttparse::(Request|Response)::new'
