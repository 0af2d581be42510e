package secret

import (
	"regexp"
	"strings"
	"sync"
)

// A Kind is one sort of secret.
type Kind struct {
	ID, Title string
	Pattern   string // a Go regexp that matches a line of each text in which [Find] finds this kind
	Certain   bool   // the text identifies itself, so what is found needs no judgement
}

// Kinds returns the kinds of secret that [Find] tells apart.
func Kinds() []Kind {
	kinds := make([]Kind, 0, len(tokens)+6)
	for _, t := range tokens {
		kinds = append(kinds, Kind{t.id, t.title, wordStart + strings.TrimPrefix(t.pattern, `\b`), true})
	}
	return append(kinds,
		Kind{privateKey, "Private key", `PRIVATE KEY(?: BLOCK)? ?----`, true},
		Kind{awsSecretKey, "AWS secret access key", `(?:AKIA|ASIA|ABIA|ACCA)[A-Z0-9]{16}|(?i:secret_?access_?key)`, false},
		Kind{urlPassword, "Password in a URL", `://\S*@|@tcp\(|@unix\(|:thin:`, false},
		Kind{authorizationHeader, "Literal Authorization header", `(?i:bearer|basic|token) [\w+/.~=-]{8}`, false},
		Kind{assignedSecret, "Literal given to a secret's name, or to a call or command that takes one", namesPattern(), false},
	)
}

// The kinds that are known by their surroundings.
const (
	privateKey          = "private-key"
	awsSecretKey        = "aws-secret-key"
	urlPassword         = "url-password"
	authorizationHeader = "authorization-header"
	assignedSecret      = "assigned-secret"
)

// IsVague reports whether a kind is known only by its surroundings, so that its pattern matches much that is harmless.
func IsVague(kind string) bool {
	return kind == assignedSecret || kind == urlPassword || kind == authorizationHeader || kind == awsSecretKey
}

// wordStart also holds after an escape, as in a JSON string or a URL.
const wordStart = `(?:\b|\\[nrt]|%[0-9][0-9A-Fa-f])`

// namesPattern matches whatever leads to an assigned secret.
var namesPattern = sync.OnceValue(func() string {
	leads := append(strings.Fields(secretWords), `pw[=: "']`, "sig=", "identified ", "kind: Secret")
	for _, call := range credentialCalls {
		leads = append(leads, regexp.QuoteMeta(call.opening))
	}
	for _, command := range commands {
		leads = append(leads, regexp.QuoteMeta(command.program))
	}
	return "(?i:" + strings.Join(leads, "|") + ")"
})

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
	{"gitlab-token", "GitLab token", "glpat- gldt- glrt- glptt- glcbt- glft- glffct- glimt- glagent- gloas- glsoat- GR1348941", `\b(?:gl(?:pat|dt|rt|ptt|cbt|ft|ffct|imt|agent|oas|soat)-|GR1348941)([\w-]{20,})`},
	{"slack-token", "Slack token", "xox xapp-", `\b(?:xox[abeoprs]|xapp)-([0-9]+-[A-Za-z0-9-]{9,}[A-Za-z0-9])`},
	{"slack-webhook", "Slack webhook", "hooks.slack.com/", `\bhooks\.slack\.com/(?:services|workflows|triggers)/([A-Za-z0-9/]{32,})`},
	{"discord-webhook", "Discord webhook", "discord.com/ discordapp.com/", `\bdiscord(?:app)?\.com/api/webhooks/[0-9]+/([\w-]{60,})`},
	{"stripe-key", "Stripe secret key", "sk_live_ rk_live_ sk_test_ rk_test_ sk_prod_ rk_prod_", `\b[sr]k_(?:live|test|prod)_([A-Za-z0-9]{16,})`},
	{"stripe-webhook-secret", "Stripe webhook secret", "whsec_", `\bwhsec_([A-Za-z0-9]{24,})`},
	{"anthropic-key", "Anthropic API key", "sk-ant-", `\bsk-ant-([a-z]+[0-9]{2}-[\w-]{24,})`},
	{"openai-key", "OpenAI API key", "sk-", `\bsk-(?:(?:proj|svcacct|admin)-([\w-]{32,})|([A-Za-z0-9]{32,}))`},
	{"openrouter-key", "OpenRouter API key", "sk-or-v1-", `\bsk-or-v1-([0-9a-f]{64})`},
	{"groq-key", "Groq API key", "gsk_", `\bgsk_([A-Za-z0-9]{48,})`},
	{"hugging-face-token", "Hugging Face token", "hf_ api_org_", `\b(?:hf|api_org)_([A-Za-z0-9]{34,})`},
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
	{"1password-token", "1Password service account token", "ops_eyJ", `\bops_(eyJ[\w+/-]{100,}=*)`},
	{"1password-key", "1Password secret key", "A3-", `\bA3-([A-Z0-9]{6}-[A-Z0-9-]{11,12}(?:-[A-Z0-9]{5}){3})\b`},
	{"alibaba-access-key", "Alibaba Cloud access key id", "LTAI", `\bLTAI([A-Za-z0-9]{20})\b`},
	{"artifactory-token", "Artifactory token", "AKCp cmVmd", `\b(?:AKCp|cmVmd)([A-Za-z0-9]{59,})`},
	{"bedrock-key", "Amazon Bedrock API key", "ABSK", `\bABSK([A-Za-z0-9+/]{100,}=*)`},
	{"cloudflare-origin-key", "Cloudflare Origin CA key", "v1.0-", `\bv1\.0-([0-9a-f]{24}-[0-9a-f]{100,})`},
	{"doppler-token", "Doppler token", "dp.pt. dp.st. dp.sa. dp.ct.", `\bdp\.(?:pt|st|sa|ct)\.(?:[\w-]+\.)?([A-Za-z0-9]{40,})`},
	{"dynatrace-token", "Dynatrace token", "dt0", `\bdt0[cs][0-9]{2}\.([A-Za-z0-9]{24}\.[A-Za-z0-9]{64})`},
	{"easypost-key", "EasyPost API key", "EZAK EZTK", `\bEZ[AT]K([A-Za-z0-9]{54})\b`},
	{"fly-token", "Fly.io token", "fo1_ fm1 fm2_", `\b(?:fo1_([\w-]{43})|fm(?:1[ar]|2)_([A-Za-z0-9+/]{100,}=*))`},
	{"heroku-key", "Heroku API key", "HRKU-", `\bHRKU-([\w-]{36,})`},
	{"new-relic-key", "New Relic key", "NRAK- NRII-", `\bNR(?:AK|II)-([\w-]{27,})`},
	{"notion-token", "Notion token", "ntn_", `\bntn_([A-Za-z0-9]{40,})`},
	{"openshift-token", "OpenShift token", "sha256~", `\bsha256~([\w-]{43})`},
	{"perplexity-key", "Perplexity API key", "pplx-", `\bpplx-([A-Za-z0-9]{48})`},
	{"planetscale-token", "PlanetScale token or password", "pscale_", `\bpscale_(?:tkn|pw|oauth)_([\w=.-]{32,})`},
	{"pulumi-token", "Pulumi token", "pul-", `\bpul-([0-9a-f]{40})`},
	{"brevo-key", "Brevo API key", "xkeysib- xsmtpsib-", `\bx(?:key|smtp)sib-([0-9a-f]{64}-[A-Za-z0-9]{16})`},
	{"sentry-token", "Sentry token", "sntrys_ sntryu_", `\b(?:sntrys_(eyJ[A-Za-z0-9+/]{60,}=*_[A-Za-z0-9+/]{43})|sntryu_([0-9a-f]{64})\b)`},
	{"sonar-token", "SonarQube token", "squ_ sqp_ sqa_", `\bsq[upa]_([0-9a-f]{40})`},
	{"sourcegraph-token", "Sourcegraph token", "sgp_", `\bsgp_((?:[0-9A-Za-z]{5,16}_)?[0-9A-Fa-f]{40})`},
	{"supabase-token", "Supabase token", "sbp_ sb_secret_", `\b(?:sbp_([0-9a-f]{40})|sb_secret_([\w-]{30,}))`},
	{"tailscale-key", "Tailscale key", "tskey-", `\btskey-[a-z]+-([A-Za-z0-9]+-[A-Za-z0-9]{20,})`},
	{"teams-webhook", "Microsoft Teams webhook", "IncomingWebhook/", `\bIncomingWebhook/([a-z0-9]{32}/[a-z0-9-]{36})`},
	{"telegram-token", "Telegram bot token", "api.telegram.org/bot", `\bapi\.telegram\.org/bot[0-9]+:([\w-]{35})`},
	{"terraform-token", "HCP Terraform token", "atlasv1.", `\batlasv1\.([\w=-]{60,})`},
	{"xai-key", "xAI API key", "xai-", `\bxai-([A-Za-z0-9]{70,})`},
	{"adobe-secret", "Adobe client secret", "p8e-", `\bp8e-([\w-]{32})`},
	{"facebook-token", "Facebook access token", "EAAM EAAC", `\bEAA[MC]([A-Za-z0-9]{100,})`},
	{"encoded-private-key", "Private key in base64", "LS0tLS1CRUdJTi", `\bLS0tLS1CRUdJTi(?:BQUklWQVRFIEtFWS|BSU0EgUFJJVkFURSBLRVk|BFQyBQUklWQVRFIEtFWS|BPUEVOU1NIIFBSSVZBVEUgS0VZ)([A-Za-z0-9+/]{100,}=*)`},
	{"encoded-jwt", "JSON Web Token in base64", "ZXlK", `\bZXlK([\w+/-]{60,}=*)`},
	{"jwt", "Signed JSON Web Token", "eyJ", `\beyJ([\w-]{10,})\.(eyJ[\w-]{7,})\.([\w-]{20,})`},
}
