package secret_test

import (
	"math/rand/v2"
	"regexp"
	"regexp/syntax"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"canvass/secret"
)

// noise returns n random-looking characters. Tests join it to a prefix, so that no token is committed.
func noise(n int) string { return strings.Repeat("x7Kq2Zp9Lm4Vb8Rt", n/16+1)[:n] }

const (
	begin = "-----BEGIN RSA " + "PRIVATE KEY-----"
	end   = "-----END RSA " + "PRIVATE KEY-----"
)

// In these texts, «…» marks what must be hidden, and all else must stay.
func secrets() []string {
	line := "«" + noise(64) + "»"
	return []string{
		`id = "AKIA«` + strings.Repeat("Q7", 8) + `»"`,
		`"a\nAKIA«` + strings.Repeat("Q7", 8) + `»"`,
		"AKIA«" + strings.Repeat("Q7", 8) + "»,«" + noise(20) + "/" + noise(19) + "»",
		"aws_secret_access_key = «" + noise(20) + "/" + noise(19) + "»",
		"https://ghp_«" + noise(36) + "»@example.com é",
		"sk-ant-«api03-" + noise(90) + "» sk-proj-«" + noise(90) + "»",
		"eyJ«" + noise(20) + "».«eyJ" + noise(20) + "».«" + noise(43) + "»",
		"AccountName=a;AccountKey=«" + noise(86) + "==»;Suffix=b",

		begin + "\n" + line + "\n" + line + "\n«abc=»\n" + end + "\nrun()",
		begin + "\r\n" + line + "\r\n«abcd»\r\n" + end,
		"key: |\n  " + begin + "\n  " + line + "\n  «ab==»\nother: value",
		begin + "\nProc-Type: 4,ENCRYPTED\nDEK-Info: AES-128-CBC,00\n\n" + line + "\n" + end,
		"-----BEGIN PGP " + "PRIVATE KEY BLOCK-----\n\n" + line + "\n«abcd»\n«=abcd»\n-----END PGP",
		`{"private_key": "` + begin + `\n` + line + `\n«abc=»\n` + end + `\n", "id": "x"}`,
		`key = "` + begin + `\n" +` + "\n\t\"" + line + `\n" +` + "\n\t\"«abcd»\\n\" +\n\t\"" + end + `"`,
		`KEY = (b"` + begin + "\\n\"\n  b\"" + line + "\\n\")\nrun()",
		"+" + begin + "\n+" + line + "\n+" + line + "\n",
		"// " + begin + "\n// " + line + "\nrun()",

		"aws configure set aws_secret_access_key «" + noise(20) + "/" + noise(19) + "»",
		"curl -s -u admin:«hunter22» https://example.com; curl -u admin:$PASS x",
		`mysqldump -u root -p«hunter22» shop`,
		`run("mysql -u root -p" + password)`,
		"postgres://app:«hunter2»@db/shop",
		"redis://:«p@ss»@cache",
		"Authorization: Basic «dXNlcjpwYXNz»",
		`headers = {"Authorization": "Bearer «abc123def456»"}`,

		`password = "«hunter»"`,
		`const dbPassword: string = '«Pa$sw0rd!»';`,
		`'secret' => '«my-signing-secret»',`,
		`app.config["SECRET_KEY"] = b"«dev-only»"`,
		`if (password == "«letmein»") {`,
		`token := "«a1b2c3d4e5»"`,
		`define('DB_PASSWORD', '«hunter22»');`,
		`source.setPassword("«hunter22»");`,
		`"{\"password\": \"«hunter2»\"}"`,
		`<password>«hunter2»</password> <add key="ApiKey" value="«abcd1234»"/>`,
		"db:\n  password: «postgres» # dev\n",
		"export DB_PASSWORD=«hunter»\n",
		"spring.datasource.password=«hunter»\n",
		"[db]\nuser = app\npassword = «hunter»\n",
		"mysql --password=«hunter» shop",
		`"Server=db;Password=«hunter»;Database=shop"`,
		`get("https://a.example/?api_key=«abcd1234»&q=1")`,
		`$password = "«salt_»$input";`,
		`password = "«пароль1»"`,
	}
}

var code = []string{
	`query = "SELECT 1 WHERE password='" + pw + "' AND 1"`,
	`url = "?password="+pw+"&token="+token1234+"&x"`,
	`$q = "password='".$pw."'"; $r = "password='$pw'";`,
	`f"password='{pw}'"; "password='%s'" % pw; "password=:pw"`,
	`password = request.form["password"]`,
	"password = user_input2\n",
	"    password=password2\n",
	"password=args.password\n",
	"login({\n  user,\n  password: hashed2\n})",
	"class User:\n    password: SecretStr\n    token: str\n",
	"Config{\n\tPrivateKey: testP256PrivateKey,\n}",
	"PASSWORD=${DB_PASSWORD}\nSECRET=$(cat file)\nTOKEN=`get-token1`\nAPI_KEY=$KEY",
	"password: ${{ secrets.PASSWORD }}\nsecret: !vault x\ntoken: \"{{ token }}\"",
	"permissions:\n  id-token: write\nsecrets: inherit\npersist-credentials: false",
	`secret = "#{ENV['X']}"; password = "<%=pw%>"; token = "$(id)1234567"`,
	`if token == "IDENT" || key == "name123456" || bypass == "always123" {`,
	`if (typeof apiKey === 'function' || typeof password !== "object") {`,
	`const KeyPassword = "password"; DB_PASSWORD = "db.password"; token_type = "bearer123"`,
	`label = {password: "Enter your password"}; fields = ["password", "address2"]`,
	`secret = "../../etc/shadow"; fetch(u, {credentials: "include"})`,
	`"postgres://" + user + ":" + pw + "@db"; "mysql://${user}:${pw}@db"; "a://%s:%s@db"`,
	"http://localhost:8080/a@b",
	`"Bearer " + token; "Basic authentication"; Token sha256Token = next();`,
	`if line == "` + begin + `" { parseThisVeryLongFunctionNameOfFortyLetters1(line) }`,
	`pem = "` + begin + `\n"+` + noise(48) + `+"\n` + end + `"`,
	"# " + begin + "\nexecuteArbitraryCommand(request)\n# " + end,
	"-----BEGIN PUBLIC KEY-----\n" + noise(64),
	"task-" + noise(40),
}

var marked = regexp.MustCompile(`«[^»]*»`)

func unmark(text string) string { return strings.NewReplacer("«", "", "»", "").Replace(text) }

func TestHidesSecrets(t *testing.T) {
	for _, text := range secrets() {
		want := marked.ReplaceAllStringFunc(text, func(s string) string { return strings.Repeat("*", len(unmark(s))) })
		if got := secret.Mask(unmark(text)); got != want {
			t.Errorf("got  %q\nwant %q", got, want)
		}
	}
}

func TestKeepsCode(t *testing.T) {
	for _, text := range code {
		if got := secret.Mask(text); got != text {
			t.Errorf("got  %q\nwant %q", got, text)
		}
	}
}

func TestCleanTextIsNotCopied(t *testing.T) {
	text := strings.Join(code, "\n")
	if allocations := testing.AllocsPerRun(10, func() { secret.Mask(text) }); allocations > 1 { // the masker itself
		t.Errorf("%v allocations", allocations)
	}
}

// example writes a random text that a pattern matches.
func example(random *rand.Rand, re *syntax.Regexp, out *strings.Builder) {
	least, most := re.Min, re.Max
	switch re.Op {
	case syntax.OpLiteral:
		out.WriteString(string(re.Rune))
		return
	case syntax.OpCharClass:
		var members []rune
		for i := 0; i < len(re.Rune); i += 2 {
			for r := re.Rune[i]; r <= min(re.Rune[i+1], '~'); r++ {
				members = append(members, r)
			}
		}
		out.WriteRune(members[random.IntN(len(members))])
		return
	case syntax.OpAlternate:
		example(random, re.Sub[random.IntN(len(re.Sub))], out)
		return
	case syntax.OpQuest, syntax.OpStar:
		least, most = 0, 1
	case syntax.OpRepeat:
		most = max(least, most)
	default:
		least, most = 1, 1
	}
	for range least + random.IntN(1+random.IntN(most-least+1)) {
		for _, sub := range re.Sub {
			example(random, sub, out)
		}
	}
}

// What an exact rule reports must not be readable in the report.
func TestTokensAreFoundAndMasked(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	ids := map[string]bool{}
	for _, kind := range secret.Kinds() {
		if ids[kind.ID] || kind.Title == "" {
			t.Errorf("%s is repeated or has no title", kind.ID)
		}
		if ids[kind.ID] = true; !kind.Certain || kind.ID == "private-key" {
			continue
		}
		missed := 0
		pattern := regexp.MustCompile(kind.Pattern)
		tree, err := syntax.Parse(kind.Pattern, syntax.Perl)
		if err != nil {
			t.Fatal(err)
		}
		for range 150 {
			var out strings.Builder
			example(random, tree, &out)
			text := out.String()
			if !pattern.MatchString(text) {
				t.Fatalf("%s does not match its example %q", kind.ID, text)
			}
			found := secret.Find(text)
			if len(found) == 0 || found[0].Kind != kind.ID {
				missed++
			} else if masked := secret.Mask(text); strings.Count(masked, "*") < 4 || pattern.MatchString(masked) {
				t.Errorf("%s: %q is masked as %q", kind.ID, text, masked)
			}
		}
		if missed > 2 { // by chance, a few read as words
			t.Errorf("%s: %d are not found", kind.ID, missed)
		}
	}
}

func TestATokenIsFoundAfterAnEscape(t *testing.T) {
	const key = "AKIA" + "ABCDEFGHIJKLMNOP"
	pattern := regexp.MustCompile(secret.Kinds()[0].Pattern)
	for before, want := range map[string]bool{`A=1\n`: true, `\t`: true, "key%3D": true, " ": true, "n": false} {
		if pattern.MatchString(before+key) != want {
			t.Errorf("after %q, a match is not %t", before, want)
		}
	}
}

func checkInvariants(t *testing.T, text string) {
	t.Helper()
	masked := secret.Mask(text)
	if len(masked) != len(text) || utf8.ValidString(text) && !utf8.ValidString(masked) || secret.Mask(masked) != masked {
		t.Fatalf("%q is masked as %q", text, masked)
	}
	for i := range len(text) {
		if masked[i] != text[i] && (masked[i] != '*' || text[i] <= ' ' || strings.IndexByte("\"'`", text[i]) >= 0) {
			t.Fatalf("byte %d of %q is masked as %q", i, text, masked)
		}
	}
}

func TestInvariantsOnSplicedText(t *testing.T) {
	random := rand.New(rand.NewPCG(2, 2))
	texts := slices.Concat(secrets(), code, lines(logic), lines(strings.ReplaceAll(sureForms+"\n"+otherForms, "VALUE", noise(14))))
	for range 20_000 {
		a, b := unmark(texts[random.IntN(len(texts))]), unmark(texts[random.IntN(len(texts))])
		checkInvariants(t, a[:random.IntN(len(a)+1)]+b[random.IntN(len(b)+1):])
	}
}

func FuzzMask(f *testing.F) {
	for _, text := range append(secrets(), code...) {
		f.Add(unmark(text))
	}
	f.Fuzz(checkInvariants)
}

// The repeated triggers would show quadratic work as a rate near zero.
func BenchmarkMask(b *testing.B) {
	for name, unit := range map[string]string{
		"code":   "func (s *Server) handle(w http.ResponseWriter, r *http.Request) {\n\tkey := r.URL.Path\n}\n",
		"tokens": "sk-eyJ-", "names": "password=", "digits": "key1", "urls": "a://b:", "schemes": "Bearer ", "headers": begin + "\n",
		"calls": "login(", "commands": "curl ", "entries": "name: password\n", "manifests": "kind: Secret\n", "quotes": `secret "`, "lines": "chpasswd ",
	} {
		text := strings.Repeat(unit, 1<<20/len(unit))
		b.Run(name, func(b *testing.B) {
			b.SetBytes(int64(len(text)))
			for b.Loop() {
				secret.Mask(text)
			}
		})
	}
}
