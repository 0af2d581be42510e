# Credentials. A `secret` selector picks what masking finds, so that is hidden in prompts and reports.
# The patterns add weak values, which could be logic and so are not masked.
rules:
  - id: secret
    select:
      - secret: [
          private-key, aws-access-key, google-oauth-secret, google-oauth-token, azure-key, github-token, github-fine-grained-token,
          gitlab-token, slack-token, slack-webhook, discord-webhook, stripe-key, stripe-webhook-secret, anthropic-key, openai-key,
          openrouter-key, groq-key, hugging-face-token, npm-token, pypi-token, rubygems-token, docker-token, sendgrid-key, shopify-token,
          square-token, digitalocean-token, databricks-token, vault-token, grafana-token, linear-key, postman-key, atlassian-token, age-key,
          1password-token, 1password-key, alibaba-access-key, artifactory-token, bedrock-key, cloudflare-origin-key, doppler-token,
          dynatrace-token, easypost-key, fly-token, heroku-key, new-relic-key, notion-token, openshift-token, perplexity-key,
          planetscale-token, pulumi-token, brevo-key, sentry-token, sonar-token, sourcegraph-token, supabase-token, tailscale-key,
          teams-webhook, telegram-token, terraform-token, xai-key, adobe-secret, encoded-private-key]

  - id: hardcoded-secret
    select:
      # Google API keys are often meant to be public, and tokens are often samples. Any base64 may start as Facebook's do.
      - secret: [google-api-key, jwt, encoded-jwt, facebook-token, aws-secret-key, url-password, authorization-header, assigned-secret]
      - grep:
          # A literal that is given to, or compared with, a name that says it is secret.
          - '(password|passwd|passphrase|pwd|secret|_pass|\bpass|salt|(secret|api|private|access|signing|encryption|crypto|session|jwt|auth|admin|master|app|aes|hmac)_?(key|token))\w{0,3}[''"]?\]?\s*(:\s*str(ing)?\s*)?(:=|=>|[!=]==?|[:=])\s*[bur]?[''"][^''"\s]+[''"]'
          # A secret from the environment that falls back on a literal.
          - '\b(getenv|environ|env)\b.*(secret|passw|token|_key)\w*[''"]?[)\]]?\s*(,|\|\||\?\?|\bor\b)\s*[''"][^''"]+[''"]'
        ignoreCase: true
        unless: '^\s*(//|\*)|(label|placeholder|title|text|field|error|message|msg|type|name|path|file|url|hint|prompt|header|param)[''"]?\]?\s*(:=|=>|[:=])\s*[''"][^''"]*[''"],?$'
        language: [python, javascript, typescript, go, java, kotlin, scala, groovy, 'c#', ruby, php, rust, c, c++, shell, powershell, hcl, html, template, vue]
      - grep: '\b(KEY|TOKEN|IV|[a-z]*(_key|Key|_token|Token)|key|token|iv)\s*:?=\s*b?[''"][\w+/=-]*[0-9][\w+/=-]{7,}[''"]'
      - grep: '(password|passwd|secret|secret_?key(_base)?|api_?key|_token)[''"]?\s*[:=]\s*[''"]?[a-z0-9][^\s''"]{2,}[''"]?\s*$'
        ignoreCase: true
        glob: ['*.{yml,yaml,properties,ini,cfg,conf,toml,env,tfvars}', '.env*', 'Dockerfile*']
      - grep: '(password|passwd|secret|api_?key|token)("\s*:\s*"|"\s+value="|=)[^"$\s{]'
        ignoreCase: true
        glob: ['*{config,Config,settings,secret,credential,users,accounts}*.json', '**/{config,fixtures,seeds}/*.json', '*.config']
      - grep: '\binsert\s+into\s+\W?\w*(user|account|admin|credential)'
        ignoreCase: true
        language: [sql, python, javascript, php]
      - grep:
          # An account that is made, or a password that is hashed or used, with literal values.
          - '\b((create|register|add|insert|make|new)_?([uU]ser|[aA]dmin|[aA]ccount|superuser)|User|login|authenticate|HTTPBasicAuth|getConnection|mysqli?_connect)\(.*[''"][^''"]+[''"],\s*[''"][^''"]+[''"]'
          - '\b(set_password|setPassword|make_password|generate_password_hash|password_hash|hashpw|hashSync)\(\s*b?[''"]'
        language: [python, javascript, typescript, go, java, kotlin, 'c#', ruby, php]
