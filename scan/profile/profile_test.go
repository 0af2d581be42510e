package profile

import (
	"strings"
	"testing"

	"canvass/scan/internal/scantest"
)

const sample = `program:
  - text: A shop.
    path: README.md
    quote: 'Shop: sells things'
guards:
  - name: login_required
    path: api/auth.py
    quote: 'def login_required(view):'
exposure:
  - path: api
    level: 3
  - path: api/jobs
    level: 0
  - path: .
    level: 1
rules:
  - id: eval
    select:
      - grep: 'compute\('
        glob: '*.py'
`

func TestAFileMeansTheSameHoweverItIsSaved(t *testing.T) {
	clean := scantest.Must(Parse("p.yaml", []byte(sample)))(t)
	for name, text := range map[string]string{
		"as written back": string(clean.YAML()),
		"on Windows":      "\uFEFF" + strings.NewReplacer("\n", "\r\n", "api/", `api\`).Replace(sample),
		"typed loosely":   strings.NewReplacer("path: api\n", "path: ./api/\n", "A shop.", ">\n      A\n      shop.").Replace(sample),
	} {
		if got := scantest.Must(Parse("p.yaml", []byte(text)))(t).YAML(); string(got) != string(clean.YAML()) {
			t.Errorf("%s, it reads as:\n%s", name, got)
		}
	}
	before := scantest.Scan(t, scantest.Evals)
	scan := clean.Apply(before)
	for path, want := range map[string]int{"api/v1/a.py": 3, "api/jobs/a.py": 0, "apiary/a.py": 1, "a.py": 1} {
		if got := scan.Exposure(path); got != want {
			t.Errorf("the exposure of %s is %d, not %d", path, got, want)
		}
	}
	if len(scan.Rules[0].Select) != 2 || len(before.Rules[0].Select) != 1 {
		t.Errorf("the copy has the selectors %v, and the original %v", scan.Rules[0].Select, before.Rules[0].Select)
	}
}

func TestAFaultyFileIsRefusedByLine(t *testing.T) {
	for text, want := range map[string]string{
		"\nexclude: ['**']":                               "exclude",
		"rules:\n- {id: eval, disabled: true}":            "disabled",
		"rules:\n- {id: eval, select: [{grep: '('}]}":     "(",
		"intended:\n- {text: All is well.}":               "source",
		"guards:\n- {text: All safe., path: a, quote: b}": "only says where to look",
		"exposure:\n- {path: api, level: 4}":              "0 to 3",
		"exposure:\n- {path: api}":                        "level",
		"exposure:\n- {path: api, level: }":               "level",
	} {
		if _, err := Parse("p.yaml", []byte(text)); err == nil || !strings.Contains(err.Error(), "p.yaml:2") || !strings.Contains(err.Error(), want) {
			t.Errorf("%q gives %v", text, err)
		}
	}
}

func TestAPastedSecretIsMasked(t *testing.T) {
	token := "ghp_" + strings.Repeat("a1B2c3", 6)
	p := scantest.Must(Parse("p.yaml", []byte("program: [{text: A bot. Its token is "+token+", path: a.py, quote: 'import os'}]")))(t)
	if brief := p.Apply(scantest.Scan(t, scantest.Evals)).Brief; strings.Contains(brief, token) || strings.Contains(brief, "import os") || !strings.Contains(brief, "A bot.") {
		t.Errorf("agents are shown:\n%s", brief)
	}
}
