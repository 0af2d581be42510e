# C, C++ and Objective-C, in programs and in kernels.
language: [c, c++, objective-c]
rules:
  - id: entry-point
    select:
      - grep:
          - '\b(recv|recvfrom|recvmsg|SSL_read|copy_from_user|get_user|memdup_user|nla_data)\s*\(|\b(COMPAT_)?SYSCALL_DEFINE\d\('
          - '\bgetenv\("(QUERY_STRING|HTTP_|CONTENT_)|\bServerContext ?\*|\bCROW_ROUTE\('
          - '\bargv\[[1-9i]'
          # The definition of a function that takes bytes apart, or serves a device's requests.
          - '^(\w[\w\s*:]*[\s*:])?\w*(ioctl|_rcv|_recv|[dD]ecode|[uU]npack|[dD]eserialize|[dD]ecompress)(_\w+|[A-Z]\w*)?\s*\([^;]*$'
          - '^\w.*[pP]arse\w*\s*\(.*\b(char|u8|uint8_t|void) ?\*[^;]*$'
      # A function that a script can call.
      - grep: '^static \w+ \*? ?\w+ ?\((lua_State \*\w+\)|PyObject \*self, PyObject \*args|napi_env )|^(PHP_FUNCTION|JNIEXPORT)\b'

  - id: memory-safety
    select:
      - grep: '\b(strcpy|strcat|stpcpy|wcscpy|wcscat|vsprintf|strncat|alloca|lstrcpy[AW]?)\s*\(([^"]*)$|\bsprintf\s*\(.*%s|\b[fs]?scanf\s*\(.*%(s|\[)'
      # A copy whose length is neither a constant nor a sizeof.
      - grep: '\b(memcpy|memmove|bcopy|strncpy|CopyMemory|copy_to_user)\s*\('
        unless: 'sizeof\s*\(?[^()]*\)?\s*\);|,\s*([0-9]+|0x[0-9a-fA-F]+|[A-Z][A-Z0-9_]+)\s*\);'
      - grep:
          # An allocation whose size is arithmetic, which may overflow.
          - '\b(malloc|realloc|kmalloc|kzalloc|vmalloc|xmalloc)\s*\(.*[\w)] ?[*+] ?[a-z(]|\bnew \w+\[.*[*+]'
          # A format that is not a literal.
          - '\b(printf\s*\(|(fprintf|sprintf|syslog)\s*\([^,()]+,|snprintf\s*\([^,]+,[^,]+,)\s*[a-z][\w>.\[\]-]*\s*\)'
          # A length or an index that is read from the data itself.
          - '\b\w*(len|length|size|count|offset)\s*=\s*(\(\w+\)\s*)?(ntoh[sl]|(be|le)(16|32|64)(toh|_to_cpu)|get_unaligned\w*|atoi|atol|strtou?l|[rR]ead_?[uU]?(int|Int)?(16|32|64)\w*)\s*\('
          # Memory that is freed while something else may still point to it.
          - '(^|[^\w.>])(free\s*\(\s*\w+(->|\[)|realloc\s*\(|delete(\[\])? \w+->)'
          # A write at a position that moves, or at a length.
          - '\b\w*(buf|buffer|dst|dest|out)\[\w*(\+\+|len|length|size)\]\s*=[^=]|\*\w*(buf|dst|dest|out)\+\+\s*=[^=]'
      # A copy by moving pointers, and a short name for a length from the wire.
      - grep: '\*\w+\+\+\s*=\s*\*\w+\+\+|\b(n|idx|index|num)\s*=\s*ntoh[sl]\s*\('

  - id: unbounded-read
    select:
      - grep: '^\s*((if|while) ?\(|\w+ = )?gets ?\(\w+\)( ?[!=]= ?NULL)?[;)]'

  - id: command-injection
    select:
      - grep:
          - '\b(exec[lv]p?e?|posix_spawnp?|ShellExecute\w*|CreateProcess[AW]?|WinExec|_w?popen|_wsystem|std::system|call_usermodehelper)\s*\('
          - '^\s*(\w+ = )?(system|popen) \('

  - id: code-injection
    select:
      - grep: '\b(dlopen|LoadLibrary(Ex)?[AW]?|luaL_(do|load)string|PyRun_\w+)\s*\(\s*[a-z]'

  - id: sql-injection
    select:
      - grep: '\b(sqlite3_(exec|prepare\w*)|mysql_(real_)?query|PQexec|SQLExecDirect\w?)\s*\('

  - id: path-traversal
    select:
      - grep: '(^|[^\w.>])(fopen|unlink|symlink|chroot|archive_entry_pathname)\s*\(\s*[a-z]|\bstd::[io]?fstream \w+\([a-z]'

  - id: ssrf
    select:
      - grep: '\bCURLOPT_URL\b'

  - id: xxe
    select:
      - grep: '\bXML_PARSE_(NOENT|DTDLOAD|HUGE)\b|\b(xmlSubstituteEntitiesDefault|XercesDOMParser)\b'

  - id: authentication
    select:
      - grep: '\b(strn?cmp|memcmp)\s*\(.*(passw|secret|hmac|digest|signature)'

  - id: weak-crypto
    select:
      - grep: '\b(MD[45](_Init)?|SHA1(_Init)?|DES_\w+_encrypt|RC4|EVP_(md5|sha1|rc4|des_\w+|aes_\d+_ecb)|srand|srandom)\s*\(|[=(] ?rand\(\)'

  - id: insecure-setting
    select:
      - grep: '\b(SSL_VERIFY_NONE|CURLOPT_SSL_VERIFY(PEER|HOST))\b|\b(mktemp|tmpnam|tempnam|sete?uid|setreuid)\s*\(|\b(umask\(0\)|chmod\(.*0777)'
      # Rights that are set by name, after the file is there.
      - grep: '(^|[^\w.>])(chmod|chown)\s*\(\w'
