package secret

import "strings"

// A Kind is one sort of secret. Mask hides whatever its Pattern matches, apart
// from the words that tell what it is.
type Kind struct {
	ID, Title string
	Pattern   string // a Go regexp that matches within one line
	Certain   bool   // the text identifies itself, so a match needs no judgement
}

// Kinds returns the kinds of secret that a search can find. Mask hides more than
// these, since it can weigh the text around a match.
func Kinds() []Kind {
	kinds := make([]Kind, 0, len(tokens)+len(contextKinds))
	for _, t := range tokens {
		kinds = append(kinds, Kind{t.id, t.title, wordStart + strings.TrimPrefix(t.pattern, `\b`), true})
	}
	return append(kinds, contextKinds[:]...)
}

// A token is a secret that starts with a fixed prefix and holds no space or quote.
type token struct {
	id, title string
	prefixes  string // separated by spaces; every match starts with one
	pattern   string // its groups are what is hidden
}

var tokens = [...]token{
	{"aws-access-key", "AWS access key id", "AKIA ASIA ABIA ACCA", `\b(?:AKIA|ASIA|ABIA|ACCA)([A-Z0-9]{16})\b`},
	{"google-api-key", "Google API key", "AIza", `\bAIza([\w-]{35,})`},
	{"google-oauth-secret", "Google OAuth client secret", "GOCSPX-", `\bGOCSPX-([\w-]{24,})`},
	{"google-oauth-token", "Google OAuth access token", "ya29.", `\bya29\.((?:c\.)?[\w-]{30,})`},
	{"azure-key", "Azure storage or service key", "AccountKey= SharedAccessKey=", `\b(?:AccountKey|SharedAccessKey)=([A-Za-z0-9+/]{43,}=+)`},
	{"github-token", "GitHub token", "ghp_ gho_ ghu_ ghs_ ghr_", `\bgh[pousr]_([A-Za-z0-9]{36,})`},
	{"github-fine-grained-token", "GitHub fine-grained token", "github_pat_", `\bgithub_pat_([A-Za-z0-9]{22}_[A-Za-z0-9]{40,})`},
	{"gitlab-token", "GitLab token", "glpat- gldt- glrt- glptt- glcbt-", `\bgl(?:pat|dt|rt|ptt|cbt)-([\w-]{20,})`},
	{"slack-token", "Slack token", "xox xapp-", `\b(?:xox[abeprs]|xapp)-([0-9]+-[A-Za-z0-9-]{10,})`},
	{"slack-webhook", "Slack webhook", "hooks.slack.com/", `\bhooks\.slack\.com/(?:services|workflows|triggers)/([A-Z0-9]+/[A-Za-z0-9/]{24,})`},
	{"discord-webhook", "Discord webhook", "discord.com/ discordapp.com/", `\bdiscord(?:app)?\.com/api/webhooks/[0-9]+/([\w-]{60,})`},
	{"stripe-key", "Stripe secret key", "sk_live_ rk_live_ sk_test_ rk_test_", `\b[sr]k_(?:live|test)_([A-Za-z0-9]{16,})`},
	{"stripe-webhook-secret", "Stripe webhook secret", "whsec_", `\bwhsec_([A-Za-z0-9]{24,})`},
	{"anthropic-key", "Anthropic API key", "sk-ant-", `\bsk-ant-([a-z]+[0-9]{2}-[\w-]{24,})`},
	{"openai-key", "OpenAI API key", "sk-", `\bsk-(?:(?:proj|svcacct|admin)-([\w-]{32,})|([A-Za-z0-9]{32,}))`},
	{"openrouter-key", "OpenRouter API key", "sk-or-v1-", `\bsk-or-v1-([0-9a-f]{64})`},
	{"groq-key", "Groq API key", "gsk_", `\bgsk_([A-Za-z0-9]{48,})`},
	{"hugging-face-token", "Hugging Face token", "hf_", `\bhf_([A-Za-z0-9]{34,})`},
	{"npm-token", "npm token", "npm_", `\bnpm_([A-Za-z0-9]{36,})`},
	{"pypi-token", "PyPI token", "pypi-AgE", `\bpypi-(AgE[\w-]{50,})`},
	{"rubygems-token", "RubyGems token", "rubygems_", `\brubygems_([0-9a-f]{48})`},
	{"docker-token", "Docker Hub token", "dckr_pat_", `\bdckr_pat_([\w-]{24,})`},
	{"sendgrid-key", "SendGrid API key", "SG.", `\bSG\.([\w-]{22})\.([\w-]{43,})`},
	{"shopify-token", "Shopify token", "shpat_ shpca_ shppa_ shpss_", `\bshp(?:at|ca|pa|ss)_([0-9a-fA-F]{32,})`},
	{"square-token", "Square token", "sq0atp- sq0csp-", `\bsq0(?:atp|csp)-([\w-]{22,})`},
	{"digitalocean-token", "DigitalOcean token", "dop_v1_ doo_v1_ dor_v1_", `\bdo[por]_v1_([0-9a-f]{64})`},
	{"databricks-token", "Databricks token", "dapi", `\bdapi([0-9a-f]{32})\b`},
	{"vault-token", "HashiCorp Vault token", "hvs. hvb.", `\bhv[sb]\.([\w-]{60,})`},
	{"grafana-token", "Grafana token", "glsa_ glc_", `\b(?:glsa_([A-Za-z0-9]{32}_[0-9a-f]{8})|glc_([A-Za-z0-9+/]{48,}=*))`},
	{"linear-key", "Linear API key", "lin_api_", `\blin_api_([A-Za-z0-9]{40,})`},
	{"postman-key", "Postman API key", "PMAK-", `\bPMAK-([0-9a-f]{24}-[0-9a-f]{34})`},
	{"atlassian-token", "Atlassian API token", "ATATT3", `\bATATT3([\w=-]{100,})`},
	{"age-key", "age secret key", "AGE-SECRET-KEY-1", `\bAGE-SECRET-KEY-1([A-Z0-9]{58})`},
	{"jwt", "Signed JSON Web Token", "eyJ", `\beyJ([\w-]{10,})\.(eyJ[\w-]{7,})\.([\w-]{20,})`},
}

// Pieces of the patterns below.
const (
	wordStart   = `(?:\b|\\[nrt]|%[0-9][0-9A-Fa-f])` // also after an escape, as in a JSON string or a URL
	keyHeader   = `-----BEGIN (?:[A-Z0-9]+ ){0,2}PRIVATE KEY(?: BLOCK)?-----`
	assigned    = `["']? ?(?::=|=>|[:=]) ?`
	awsSecret   = `[A-Za-z0-9][A-Za-z0-9+/]{39}`
	withDigit   = `[A-Za-z0-9][\w!#^+=@-]{4,60}[0-9][\w!#^+=@-]{2,60}`
	secretNames = `(?i:password|passwd|secret|secret_?key|api_?key|(?:access|auth|api)_?token)`
)

// contextKinds are known by their surroundings. Mask finds them with code of its
// own, and a test holds each pattern to matching no more than that code hides.
var contextKinds = [...]Kind{
	// A header that is quoted on its own is a parser's, not a key's.
	{"private-key", "Private key", `^\s*` + keyHeader + `\s*$|[=:(]\s*(?:"""|'''|` + "`)" + keyHeader + `$|` +
		keyHeader + `(?:\\r)?\\n(?:[A-Za-z0-9+/]{40}|["']\s*[+.,\\]?$)`, true},
	{"aws-secret-key", "AWS secret access key", `(?i:secret_?access_?key)` + assigned + `(?:"` + awsSecret + `"|'` + awsSecret + `')`, false},
	{"url-password", "Password in a URL", `[a-z]://[\w.-]{0,64}:[A-Za-z0-9][\w!^+=.~-]{3,99}@[\w\[]`, false},
	{"authorization-header", "Literal Authorization header", `\b(?:Bearer|Basic) [A-Za-z0-9][\w+/-]{7,}[0-9][\w+/-]{4,}=*["']`, false},
	{"assigned-secret", "Literal assigned to a secret's name", secretNames + assigned + `(?:"` + withDigit + `"|'` + withDigit + `')`, false},
}
