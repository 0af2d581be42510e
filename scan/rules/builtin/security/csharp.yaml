# C#, with ASP.NET.
language: 'c#'
rules:
  - id: entry-point
    select:
      - grep:
          - '\[(Http(Get|Post|Put|Patch|Delete)|Route|WebMethod|OperationContract|Function(Name)?|AllowAnonymous)\b|\.Map(Get|Post|Put|Patch|Delete)\('
          - '\bpublic .*\b(I?ActionResult|IHttpActionResult)\b.*\(|\bServerCallContext \w+\)|\bConsumeContext<|\bvoid (Page_Load|\w+_Click|ProcessRequest)\('
          - '\bRequest(\.(Query|QueryString|Form|Params|Cookies|Headers|Files|Body)\b|\[)'
      - grep:
          # Middleware, filters, pages and hubs.
          - '\b(public|protected|internal|private) .*\w\((.*, )?(HttpContext|HttpRequest|HttpRequestData|ActionExecutingContext|AuthorizationFilterContext|AuthorizationHandlerContext) \w+[,)]'
          - '\bpublic .* On(Get|Post|Put|Delete)\w*\(|\bHandleAuthenticateAsync\(|\bClients\.(All|Caller|Others|Group|User)\b'

  - id: sql-injection
    select:
      - grep:
          - '\b((Sql|OleDb|Odbc|MySql|Npgsql|S[qQ][lL]ite|Oracle)(Command|DataAdapter)|(FromSql|ExecuteSql|SqlQuery)Raw(Async)?|ExecuteSqlCommand)\('
          - '\bCommandText\s*\+?=|\.(Query|QueryFirst\w*|Execute)(Async)?(<.*>)?\((\$|sql|query|q\b|".*"\s*\+)'

  - id: query-injection
    select:
      - grep: '\b(DirectorySearcher|BsonDocument\.Parse)\(|\.(SelectNodes|SelectSingleNode|XPathSelect\w+)\((\$|[a-z]|".*"\s*\+)|\.Filter\s*=\s*(\$|".*\+)'

  - id: command-injection
    select:
      - grep: '\bProcessStartInfo\b|\bStartInfo\.(Arguments|FileName)\b|\.AddScript\('

  - id: code-injection
    select:
      - grep: '\b(CSharpScript\.\w+|CompileAssemblyFromSource|Assembly\.Load(From|File)?|RunCompile|Type\.GetType)\([a-z$]'

  - id: xss
    select:
      - grep:
          - '\b(Html\.Raw|HtmlString|MarkupString|Response\.Write(Async)?|AppendHtml)\(|\.InnerHtml\s*\+?=|"text/html"|\bValidateInput\(false'
          - '"[^"]*<(a|p|div|span|td|li|script|h[1-6])\b.*("\s*\+|\{\w)'

  - id: path-traversal
    select:
      - grep:
          - '\b(File\.(Read\w+|Write\w+|Open\w*|Delete|Copy|Move|Create)|new FileStream|PhysicalFile|MapPath|ExtractToFile|SaveAs|TransmitFile)\(([a-zP$]|".*\+)'
          - '\bPath\.(Combine|Join)\(.*\b(\w*[fF]ile[nN]ame|FullName)\b'

  - id: ssrf
    select:
      - grep: '\b(WebRequest\.Create\w*|Download(String|Data|File)\w*|[cC]lient\.(Get|GetString|GetStream|GetByteArray|Post)Async|new HttpRequestMessage)\([^")]'

  - id: deserialization
    select:
      - grep:
          - '\b(BinaryFormatter|SoapFormatter|LosFormatter|NetDataContractSerializer|ObjectStateFormatter|SimpleTypeResolver|XamlReader)\b'
          - '\bTypeNameHandling\.(All|Auto|Objects|Arrays)|\bXmlSerializer\((Type\.|[a-z]\w*\))'

  - id: xxe
    select:
      - grep: '\b(DtdProcessing\.Parse|XmlUrlResolver|XmlTextReader|new XmlDocument|XslCompiledTransform)\b|\bProhibitDtd\s*=\s*false'

  - id: open-redirect
    select:
      - grep: '\bRedirect(Permanent)?\(([a-z$R]|".*\+)'

  - id: mass-assignment
    select:
      - grep: '\b(Try)?UpdateModel(Async)?\(|\.CurrentValues\.SetValues\('

  - id: costly-regex
    select:
      - grep: '\b(new Regex|GeneratedRegex|RegularExpression)\(([a-z]|@?".*[*+].*[*+])|\bRegex\.(IsMatch|Match|Matches|Replace)\(.*".*[*+].*[*+]'

  - id: authentication
    select:
      - grep: '\b(TokenValidationParameters|ReadJwtToken|SignInAsync|SetAuthCookie|Cookies\.(Append|Add))\b|([pP]assword|[sS]ecret) [!=]= [a-z]'
        unless: '^[^&|]*[!=]= null\b[^&|]*$'

  - id: weak-crypto
    select:
      - grep: '\b(MD5|SHA1|DES|TripleDES|RC2)(\.Create|\.HashData|CryptoServiceProvider|Managed)\b|\bCipherMode\.ECB\b|\bnew Random\(|\.IV\s*='

  - id: insecure-setting
    select:
      - grep:
          - '\b(ServerCertificate(Custom)?ValidationCallback|DangerousAcceptAny\w+|AllowAnyOrigin|SetIsOriginAllowed|IgnoreAntiforgeryToken|DisableAntiforgery|UseDeveloperExceptionPage|UseDirectoryBrowser)\b'
          - '\b(HttpOnly|Secure|RequireHttpsMetadata|Validate(Issuer|Audience|Lifetime))\s*=\s*false'
      - grep: '\b(debug="true"|customErrors mode="off"|(validateRequest|enableViewStateMac|requireSSL|httpOnlyCookies)="false"|machineKey\b)'
        ignoreCase: true
        glob: '{web,Web}.config'

  - id: memory-safety
    select:
      - grep: '\b(Marshal\.Copy|Buffer\.MemoryCopy|Unsafe\.(Add|CopyBlock))\(|\bstackalloc \w+\[[a-z]'
