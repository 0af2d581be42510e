package canvasstest

import (
	"fmt"
	"regexp"
	"strings"
)

// EvalScan is a scan for [Reviewer], to be saved as .canvass/scans/security.yaml.
const EvalScan = `goal: Find input that reaches eval.
changes: true
exclude: [".canvass/**"]
rules:
  - id: eval
    severity: high
    cwe: 95
    ask: Can input reach this call of eval?
    select:
      - {grep: 'eval\('}
`

// Reviewer is a deterministic brain that uses every tool. Each call of eval is a
// bug, unless:
//
//	eval(f(x))          the definition of f mentions escape
//	eval(x)  # unless W  a search for W= finds something
//	eval(x)  # see P     the file P mentions escape
//	eval(x)  # if G      some file matches the glob G
//
// Its verifier refutes what is marked "# decoy". It also reports a removed call of authorize.
func Reviewer(t *Task) Answer {
	verdicts := []Args{}
	switch t.Role {
	case "map":
		for _, site := range t.Sites {
			findings := []Args{}
			for line := range strings.Lines(site.Text) {
				if strings.Contains(line, "eval(") && !Guarded(t, line) {
					findings = append(findings, Claim(site, line))
				}
			}
			for line := range strings.Lines(site.Diff) {
				if strings.HasPrefix(line, "-") && strings.Contains(line, "authorize(") && !strings.Contains(site.Text, "authorize(") {
					findings = append(findings, Claim(site, line[1:]))
				}
			}
			verdicts = append(verdicts, Args{"site": site.ID, "findings": findings})
		}
	case "verify":
		for _, finding := range t.Findings {
			verdict := Args{"finding": finding.ID, "verdict": "confirmed", "reason": "Nothing guards it."}
			if strings.Contains(finding.Quote, "# decoy") || Guarded(t, finding.Quote) {
				verdict["verdict"], verdict["reason"] = "refuted", "It is guarded."
			}
			verdicts = append(verdicts, verdict)
		}
	case "skim":
		ratings := []Args{}
		for _, block := range t.Blocks {
			ratings = append(ratings, Args{"block": block.ID, "rating": 0})
		}
		return Answer{Value: Args{"ratings": ratings}}
	case "profile":
		return Answer{Value: Args{"exposure": []Args{{"path": ".", "level": 3}}}}
	case "reduce":
		var order []string
		for _, finding := range t.Findings {
			order = append(order, finding.ID)
		}
		return Answer{Value: Args{"summary": "Input reaches eval.", "order": order}}
	default:
		return Answer{Prose: t.Prompt}
	}
	return Answer{Value: Args{"verdicts": verdicts}}
}

// Claim is a finding on a line of a site.
func Claim(site Site, line string) Args {
	return Args{"rule": site.Rules[0], "severity": "high", "title": "Input reaches eval", "detail": "It is run as code.", "quote": strings.TrimSpace(line)}
}

const guard = `eval\((\w+)\(|# unless (\w+)|# see (\S+)|# if (\S+)`

// Guarded looks up whatever the line says might guard it.
func Guarded(t *Task, line string) bool {
	found := regexp.MustCompile(guard).FindStringSubmatch(line)
	says := func(want, tool string, args Args) bool {
		text, ok := t.Call(tool, args)
		return ok && strings.Contains(text, want)
	}
	switch {
	case found == nil:
		return false
	case found[1] != "":
		text, _ := t.Call("definition", Args{"name": found[1]})
		return strings.Contains(text, "escape") && !strings.Contains(text, "return raw")
	case found[2] != "":
		return says(found[2]+"=", "grep", Args{"pattern": found[2] + "="})
	case found[3] != "":
		return says("escape", "read", Args{"path": found[3]})
	default:
		return !says("No file", "list", Args{"glob": found[4]})
	}
}

// BigModule is a Python file that fills most of a shard, so that two never share
// one. Its three sites are sound, and the body is added to the second.
func BigModule(name, body string) string {
	var text strings.Builder
	for i := range 3 {
		fmt.Fprintf(&text, "def %s_%d(x):\n", name, i)
		for n := range 42 {
			fmt.Fprintf(&text, "    total_%02d = len(x) + %d  # one more line that makes the function longer\n", n, n)
		}
		if i == 1 && body != "" {
			text.WriteString("    " + strings.ReplaceAll(body, "\n", "\n    ") + "\n")
		}
		text.WriteString("    return eval(quoted(x))\n\n\n")
	}
	return text.String()
}

// Project is n big modules m00/app.py and so on, a shard each, with the helper
// that guards them and [EvalScan]. Bodies maps a module's number to its body.
func Project(n int, bodies map[int]string) map[string]string {
	files := map[string]string{
		".canvass/scans/security.yaml": EvalScan,
		"lib/quoted.py":                "def quoted(x):\n    return escape(x)\n",
	}
	for i := range n {
		files[ModulePath(i)] = BigModule(fmt.Sprintf("m%02d", i), bodies[i])
	}
	return files
}

// ModulePath is the path of a [Project]'s module.
func ModulePath(i int) string { return fmt.Sprintf("m%02d/app.py", i) }
