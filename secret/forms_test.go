package secret_test

import (
	"regexp"
	"strings"
	"testing"

	"canvass/secret"
)

// In these forms, the word VALUE stands for a secret, and ¶ for a line's end.
// The first are sure enough to hide a password that somebody chose.
const sureForms = `DB_PASSWORD=VALUE
DB_PASSWORD_PROD=VALUE
export DB_PASSWORD="VALUE"
DB_PASS=VALUE # prod
PGPASSWORD=VALUE psql -h db
docker run -e MYSQL_ROOT_PASSWORD=VALUE mysql
ENV DB_PASSWORD VALUE
ARG API_TOKEN=VALUE
set DB_PASSWORD=VALUE
$env:DB_PASSWORD = "VALUE"
spring.datasource.password = VALUE
spring.datasource.password: VALUE
storePassword=VALUE
storePassword "VALUE"
password: |¶  VALUE
password: >-¶  VALUE¶user: ci
password: ${DB_PASSWORD:VALUE}
password: "${DB_PASSWORD:VALUE}"
  - POSTGRES_PASSWORD=${PW:-VALUE}
: "${DB_PASSWORD:=VALUE}"
password: {{ .Values.db | default "VALUE" }}
env:¶  - name: DB_PASSWORD¶    value: VALUE
env:¶- name: DB_PASSWORD¶  value: "VALUE"
env:¶  - value: VALUE¶    name: DB_PASSWORD
{"name": "DB_PASSWORD", "value": "VALUE"}
{¶  "ParameterKey": "DbPassword",¶  "ParameterValue": "VALUE"¶}
"adminPassword": {¶  "value": "VALUE"¶}
  DBPassword:¶    Type: String¶    Default: VALUE
variable "db_password" {¶  description = "The name of it"¶  type = string¶  default = "VALUE"¶}
<password>VALUE</password>
<password>¶  VALUE¶</password>
<password><![CDATA[VALUE]]></password>
<property name="hibernate.connection.password">VALUE</property>
<property name="password" value="VALUE"/>
<property name="password"><value>VALUE</value></property>
<property>¶  <name>db.password</name>¶  <value>VALUE</value>¶</property>
<param-name>password</param-name>¶<param-value>VALUE</param-value>
<add value="VALUE" key="SmtpPassword"/>
<string name="api_key">VALUE</string>
<key>API_KEY</key>¶<string>VALUE</string>
<user username="ci" password="VALUE" roles="admin"/>
<string>https://example.invalid/?apikey=VALUE&amp;l=en</string>
"Server=x; User Id=sa; Password=VALUE;"
"Server=db;Uid=sa;Pwd=VALUE;"
CONNECTION=Server=db;Password=VALUE;Encrypt=True
"host=db user=ci password=VALUE dbname=x"
"cache:6379,password=VALUE,ssl=true"
"jdbc:mysql://db/x?user=ci&password=VALUE"
jdbc:sqlserver://db;user=ci;password=VALUE
jdbc:oracle:thin:ci/VALUE@db:1521/x
dsn := "ci:VALUE@tcp(db:3306)/x"
DATABASE_URL=postgres://u:VALUE@db.example.invalid/d
url: amqp://ci:${PW:-VALUE}@queue
//host.example.invalid/:_authToken=VALUE
_password=VALUE
machine host.example.invalid login ci password VALUE
machine host.example.invalid¶  login ci¶  password VALUE
requirepass VALUE
[client]¶password=VALUE
CREATE USER ci WITH PASSWORD 'VALUE';
CREATE LOGIN ci WITH PASSWORD = N'VALUE';
CREATE USER 'ci'@'%' IDENTIFIED BY 'VALUE';
ALTER USER ci IDENTIFIED WITH caching_sha2_password BY 'VALUE';
const secret = process.env.JWT_SECRET || 'VALUE'
const secret =¶  process.env.JWT ??¶  'VALUE'
const apiKey =¶  'VALUE'
password = os.getenv("DB", "VALUE")
x = os.environ.get("DB_PASSWORD", "VALUE")
x = os.environ.get("DB_PASSWORD") or "VALUE"
'password' => env('DB_PASSWORD', 'VALUE'),
ENV.fetch("DB_PASSWORD", "VALUE")
val password = System.getenv("DB") ?: "VALUE"
let password = env::var("DB").unwrap_or("VALUE".into());
@Value("${db.password:VALUE}")
parser.add_argument("--password", default="VALUE")
define('DB_PASSWORD', 'VALUE');
props.put("password", "VALUE");
#define WIFI_PASSWORD "VALUE"
char password[32] = "VALUE";
static PASSWORD: &str = "VALUE";
password: Optional[str] = "VALUE"
Dim password As String = "VALUE"
NSString *password = @"VALUE";
password <- "VALUE"
:password => "VALUE"
{:password "VALUE"}
config :app, password: "VALUE"
if (password.equals("VALUE")) {
builder.password("VALUE").build()
DriverManager.getConnection(url, "root", "VALUE");
new PDO($dsn, 'root', 'VALUE');
new NetworkCredential("ci", "VALUE")
requests.get(url, auth=("ci", "VALUE"))
req.SetBasicAuth("ci", "VALUE")
jwt.sign({id, role}, 'VALUE')
sshpass -p 'VALUE' ssh db
redis-cli -h db -a VALUE ping
docker login -u ci -p VALUE host
sqlcmd -S db -U sa -P VALUE
curl -s \¶  -u ci:VALUE https://example.invalid
deploy --password VALUE
helm install --set db.password=VALUE x`

const otherForms = `STRIPE_KEY=VALUE
SECRET_FOR_WEBHOOKS=VALUE
stripeKey: "VALUE"
password = VALUE
db: {user: ci, password: VALUE}
"auth": "VALUE"
X-Api-Key: VALUE
Cookie: VALUE; theme=dark
Authorization: VALUE
signingKey := []byte("VALUE")
password = SecretStr("VALUE")
$password = ConvertTo-SecureString "VALUE" -AsPlainText
password = (¶    "VALUE"¶)
API_KEYS = ["VALUE"]
passwords:¶  - VALUE
if ("VALUE".equals(password)) {
smtp.login("ci", "VALUE")
git clone https://VALUE@example.invalid/x.git
db:5432:shop:ci:VALUE
echo "root:VALUE" | chpasswd
echo VALUE | docker login -u ci --password-stdin
htpasswd -b users ci VALUE
openssl pkcs12 -passout pass:VALUE
# the password is VALUE
user,password¶ci,VALUE
INSERT INTO users (name, password) values ('ci', 'VALUE');
user, password = "ci", "VALUE"
<wsse:Password Type="text">VALUE</wsse:Password>
password = <<EOT¶VALUE¶EOT
password = %q(VALUE)
password: !!str VALUE
Pwd={VALUE};
https://example.invalid/x?sv=1&sig=VALUE
const KEY = "VALUE"
bindpw VALUE
kind: Secret¶stringData:¶  stripe: VALUE¶---¶kind: ConfigMap¶data:¶  build: 9f86d081884c7d65
data:¶  stripe: VALUE¶kind: Secret`

// symbolForms take a password with any symbols.
const symbolForms = `DB_PASSWORD=VALUE
DB_PASSWORD='VALUE'
password: "VALUE"
db.password=VALUE
{"password": "VALUE"}
getConnection(url, "root", "VALUE")
postgres://ci:VALUE@db/x`

const logic = `$r->validate(['password' => 'required|current_password']);
'password' => 'nullable|string|max:10000',
'password' => ['required', 'min:8', 'confirmed'],
'password' => 'hashed',
'password' => 'min:12',
'api_token' => 'sometimes|size:60',
'password' => 'bail|regex:/[a-z]/',
Password string ` + "`" + `json:"password" validate:"required,min=8"` + "`" + `
hash_password: argon2
hash_password: plaintext
password: argon2id
password: pbkdf2_sha256
password_encryption = scram-sha-256
require_password: admins
resetPassword: "/account/reset"
forgot_password: "Forgotten?"
password_min_length: 1234
PASSWORD_HASHER=pbkdf2_sha256
PASSWORD_FILE=/run/secrets/db1
PasswordAuthentication yes
PermitRootLogin prohibit-password
password required pam_unix.so
password: "^(?=.*[A-Z])(?=.*[0-9]).{8,}$"
password: "[A-Za-z0-9]{8,64}"
password: "input[name=pw]"
password: "auth.login.label"
password: "Must have 8 characters"
password: "is too short"
type = show ? "text" : "password"
<input type="password" name="password" autocomplete="current-password">
<label for="password">Passwort</label>
<string name="password">Kennwort</string>
password:¶  type: string¶role:¶  default: admin
- name: DB_PASSWORD¶  valueFrom:¶    secretKeyRef:¶      name: db1-credentials¶      key: password¶- name: MODE¶  value: debug
variable "db_password" {¶  type = string¶}¶variable "region" {¶  default = "eu-west-1"¶}
existingSecret: postgres-auth
secretName: tls-2024
PASSWORD=${DB_PASSWORD:?missing}
echo ${PASSWORD:0:4}
API_KEY=your-api-key-here
if password:¶    value = "admin"
connect(user=user, password=password2)
"UPDATE users SET password=newhash WHERE id=1"
token = base64ToUtf8(x509v3Cert)
key = sha256Sum224
cache_key = "a1b2c3d4e5"
tokenType = "oauth2"
algorithm = jwt.decode(token, key, algorithms=["HS256"])
jwt.encode(claims, algorithm="HS256")
getConnection(url, user, props.get("db"))
login("admin", password)
mysql -u root -p shop
docker run --name mongo -p 27017:27017 mongo
PASSWORD=x;reboot
"@octokit/auth-token": "^4.0.0",
"Password": "Пароль",
"a": "Neue Gruppe",¶"b": "Nicht gefunden",¶"c": "Alle zeigen",¶"Password": "Passwort",
"HAS_PSK": cryptography_has_psk,
.sk-admin-navigation-sidebar-collapsed-state-icon { color: red }`

func lines(table string) []string {
	forms := strings.Split(table, "\n")
	for i, form := range forms {
		forms[i] = strings.ReplaceAll(form, "¶", "\n") + "\n"
	}
	return forms
}

func TestOrdinaryFormsAreMaskedAndFound(t *testing.T) {
	patterns := map[string]*regexp.Regexp{}
	for _, kind := range secret.Kinds() {
		patterns[kind.ID] = regexp.MustCompile(kind.Pattern)
	}
	generated := []string{"Zq8vXk" + "03mTr9w", noise(40), "9f86d081884c" + "7d659a2feaa0c55ad015"}
	for table, values := range map[string][]string{
		sureForms:   append(generated, "swordfish42"),
		otherForms:  generated,
		symbolForms: {"!Zq8vXk03mTr9w", "%40Zq8vXk03mTr9w", "Zq8#vX(k0&3m*T^r9w", "Zq8v/Xk03+mTr9w=", "P@ssw0rd!"},
	} {
		for _, form := range lines(table) {
			for _, value := range values {
				for _, end := range []string{"\n", "\r\n"} {
					form := strings.ReplaceAll(form, "\n", end)
					text, want := strings.Replace(form, "VALUE", value, 1), strings.Replace(form, "VALUE", strings.Repeat("*", len(value)), 1)
					if got := secret.Mask(text); got != want {
						t.Errorf("%q is masked as %q", text, got)
					} else if found := secret.Find(text); len(found) != 1 || !patterns[found[0].Kind].MatchString(text) {
						t.Errorf("in %q, no search would select %v", text, found)
					}
				}
			}
		}
	}
}

func TestLogicStaysReadable(t *testing.T) {
	for _, text := range lines(logic) {
		if got := secret.Mask(text); got != text {
			t.Errorf("%q is masked as %q", text, got)
		}
	}
}

func TestAPrivateKeyIsFoundHoweverItIsJoined(t *testing.T) {
	parts := []string{begin, noise(64), noise(64), "abc=", end}
	for _, joint := range []string{"\n", "\r\n", " ", "", `\n`, `\\n`, "&#10;", "',\n  '", "\\n\" +\n\"", "\n# "} {
		text := `k = "` + strings.Join(parts, joint) + `"`
		if found := secret.Find(text); len(found) != 1 || found[0].Kind != "private-key" || strings.Contains(secret.Mask(text), noise(8)) {
			t.Errorf("%q has %v, and is masked as %q", text, found, secret.Mask(text))
		}
	}
}

func TestSamplesAreNotFound(t *testing.T) {
	token := " ghp_" + noise(36)
	for _, sample := range []string{
		begin + "\n...\n" + end, begin + "\n<your key here>\n" + end, begin + "\nMIIEpAIBAAKCAQEA...\n" + end, begin + "\n" + noise(64) + "\n...\n" + end,
		begin + "\n" + strings.Repeat("X", 64) + "\n" + end, `"` + begin + `\n" + body`, `line == "` + begin + `"`,
		"AKIA" + "IOSFODNN7EXAMPLE", "ASIA" + "PACIFICSOUTHEAST", "ghp_" + strings.Repeat("x", 36), "ghp_" + "1234567890abcdefghijklmnopqrstuvwxyz",
		"glpat-" + "your-personal-access-token", "sk-proj-" + "put-the-key-of-the-project-in-this-place", "sk_live_" + "YourStripeSecretKeyGoesHere",
		"xoxb-" + "0000000000-0000000000-" + strings.Repeat("0", 24),
	} {
		if found := secret.Find(sample + token); len(found) != 1 || found[0].Kind != "github-token" || found[0].Start != len(sample)+1 {
			t.Errorf("%q and a token have %v", sample, found)
		}
	}
}
