# What looks the same in most languages. These selectors name no files, so they also reach
# languages that have no file here, and scripts with no extension.
rules:
  - id: code-injection
    select:
      - grep:
          - '\beval\s*\(\s*([^)\s]|$)'
          - '(^|[\s=(;])exec\([a-z$]|\beval\s+["'']?\$'
          - '\b(loadstring|dofile|Code\.eval_\w+|instance_eval|EEx\.eval_\w+)\s*\('

  - id: command-injection
    select:
      - grep:
          - '\b(os\.(system|execute|popen|cmd)|io\.popen|System\.(cmd|shell)|Process\.(run|start|Start)(Sync)?|shell_exec|child_process[''"]\)\.\w+|subprocess\.(run|call|check_\w+|Popen|get\w+))\s*\('
          - '\bshell\s*=\s*True'
          - '(^|[\s=(;!{&|@])(system|popen|execSync)\([^)]'
          - '\b(ba|z)?sh[''"]?,? +[''"]?-l?c[''"]?(,| +["''].*\$| +\$)'

  - id: sql-injection
    select:
      - grep:
          # A statement that is joined to, or formatted with, something else.
          - '[''"`]\s*(select\s.*\bfrom\s|insert\s+(or\s+\w+\s+)?into\s|update\s+\S+\s+set\s|delete\s+from\s|drop\s+table\s).*([''"`]\s*(\+|%|\.\s*\$|\.\.|<>|\|\||&\s|\.format\b|\.concat\b)|[$#]\{|\{\w*[}.\[(]|\$[a-z_]|%[sv]|\\\()'
          - '\b(where|and|or)\s+[\w.`]+\s*(=|<>|\blike\s|\bin\s*\()\s*(''%?("\s*[+.&]|[$#]?\{|%s|\$[a-z_])|"\s*\+|\$\{)'
        ignoreCase: true
      # Elsewhere, as in MyBatis, #{…} is a bound parameter.
      - grep: '\b(where|and|or)\s+[\w.`]+\s*(=|<>|\blike\s|\bin\s*\()\s*#\{'
        ignoreCase: true
        language: [ruby, elixir, coffeescript]
      - grep:
          - '\b(ORDER BY|GROUP BY|WHERE|LIMIT|VALUES) \(?''?(["'']\s*(\+|\.\s*\$)|[$#]?\{|%[sv]|\$[a-z_])'
          - '\b(cursor|cur|conn|db)\.execute\s*\('

  - id: deserialization
    select:
      - grep: '\b(c?[pP]ickle\.loads?|yaml\.(unsafe_)?load|Marshal\.load|binary_to_term|unserialize|NSKeyedUnarchiver\.unarchive\w+)\s*\('

  - id: supply-chain
    select:
      - grep: '\b(curl|wget)\s.*\|\s*(sudo\s+(-\w+\s+)*)?(ba|z)?sh\b'

  - id: entry-point
    select:
      - grep: '\b(sys|process)\.argv\[[1-9]'
