//go:build browser

package web_test

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"

	ct "canvass/cmd/internal/canvasstest"
	"canvass/journal"
)

const audit = `export const meta = { name: 'audit', description: 'Review the shop from three sides, check each claim, and write it up.' }

const CLAIMS = { type: 'array', minItems: 2, maxItems: 2, items: { type: 'string' } }
const review = (side) => agent('Review the shop for faults in ' + side + '. Name each in a few words.', { label: side, phase: 'Review', schema: CLAIMS })
const check = (claim) => agent('Try to refute this claim by reading the code: ' + claim, { label: claim, phase: 'Verify' })

const verdicts = await pipeline(args.sides, review, (claims) => pipeline(claims, check))
log(verdicts.flat().length + ' claims checked')
const report = await agent('Write up what stands.\n\n' + verdicts.flat().join('\n'), { label: 'report', phase: 'Write' })
return args.shout ? report.toUppercase() : report
`

// auditor answers the audit, and stalls on the claims that hold one of the words.
func auditor(stallOn ...string) ct.Brain {
	return func(task *ct.Task) ct.Answer {
		prompt := asked(task)
		for side, claims := range map[string][]string{
			"in security":    {"Search text reaches SQL", "Any user can open any order"},
			"in correctness": {"A coupon applies twice", "Totals round down"},
			"in speed":       {"One query for each cart row", "Catalog is read whole"},
		} {
			if strings.Contains(prompt, side) {
				return ct.Answer{Value: claims}
			}
		}
		if strings.HasPrefix(prompt, "Write up") {
			return ct.Answer{Prose: "## Two faults stand\n\nBoth can be reached **without signing in**.\n\n| Fault | Where | Fix |\n|---|---|---|\n" +
				"| Search text reaches SQL | `shop/catalog.py` | Bind it as a parameter |\n| Any user can open any order | `shop/orders.py` | Compare the owner |\n\n### Next\n\n1. Mend the search.\n2. Add a test for each."}
		}
		task.Call("grep", ct.Args{"pattern": "execute", "glob": "shop/*.py"})
		task.Call("definition", ct.Args{"name": "search"})
		task.Call("read", ct.Args{"path": "shop/db.py", "start": 1, "end": 40})
		for _, word := range stallOn {
			if strings.Contains(prompt, word) {
				return ct.Answer{Stall: true}
			}
		}
		return ct.Answer{Prose: "It stands. The handler passes the request's text on unchanged, and no caller checks it first."}
	}
}

// shop is examples/shop as a repository of that name.
func shop(t *testing.T) *ct.World {
	w := ct.NewWorld(t, map[string]string{"audit.js": audit, ".canvass/scans/security.yaml": ct.EvalScan,
		"tools/import.py": "def load(row):\n    fields = row.split(',')\n    return eval(fields[0])\n\n\ndef trusted(x):\n    return eval(x)  # decoy\n", "logo.png": "\x00"})
	example := os.DirFS("../../../examples/shop")
	err := fs.WalkDir(example, ".", func(path string, _ fs.DirEntry, err error) error {
		if content, err := fs.ReadFile(example, path); err == nil {
			w.Write(path, string(content))
		}
		return err
	})
	named := filepath.Join(filepath.Dir(w.Dir), "shop")
	if err != nil || os.Rename(w.Dir, named) != nil {
		t.Fatal("the shop could not be copied", err)
	}
	w.Repo = w.At(named)
	return w
}

// TestEveryScreenFits saves a picture of each if CANVASS_TEST_PICTURES names a folder.
func TestEveryScreenFits(t *testing.T) {
	w := shop(t)
	agent := w.Connect(ct.Exec, ct.Reviewer)
	w.Scan(0)
	agent.Use(auditor())
	const sides = `"sides": ["security", "correctness", "speed"]`
	w.Run("run", "audit.js", "--args", "{"+sides+"}").Want(0)
	w.Run("run", "audit.js", "--args", "{"+sides+`, "shout": true}`).Want(1)
	w.Run("run", "audit.js", "--args", "{"+sides+"}", "--demo").Want(0)
	draft := start(w, "audit.js", "--args", "{"+sides+"}", "--review", "--permission", "edit")
	agent.Use(auditor("cart", "whole"))
	live := start(w, "audit.js", "--args", "{"+sides+"}", "--detach")
	t.Cleanup(func() { w.Run("runs", "stop", live) })
	all := runs(w)
	demo, failed, done, scan := all[2].ID, all[3].ID, all[4].ID, all[5].ID
	large := store{journal.Runs(filepath.Join(w.State, "runs")), w.Dir}.add(t, 10_000, journal.Incomplete).ID()

	b, address := newTab(t), serve(w)
	b.open(at(address, "/runs/"+failed))
	b.click(`[name="repair"]`)
	b.click(`[data-call="2"] input`)
	b.see(".fates", "unticked")
	repair := runs(w)[0].ID
	b.open(at(address, "/runs/"+live))
	b.see(".node", "Search text")
	checked := evaluate[string](b, `document.querySelector('.node[title^="Search text"]').dataset.agent`)

	for _, look := range []struct {
		language, scheme string
		width, height    int64
	}{{"en", "light", 1280, 800}, {"zh-CN", "dark", 1280, 800}, {"en", "dark", 390, 800}, {"zh-CN", "light", 390, 800}} {
		b.become(look.language, look.scheme, look.width, look.height)
		for _, screen := range []struct{ name, place, ready string }{
			{"runs", "", "a.run"},
			{"live", live, `.node[data-status="running"]`},
			{"agent", live + "/graph?agent=" + checked, `[data-part="evidence"]`},
			{"agents", failed + "/agents", "button.line"},
			{"result", done + "/result", ".document"},
			{"journal", done + "/journal", ".notice.good"},
			{"demo", demo, "body:has(h1 .demo):has(.notice.demo) .node"},
			{"large", large + "/graph?agent=5012", `[data-part="needs"]`},
			{"findings", scan, ".finding h3"},
			{"coverage", scan + "/coverage", ".tile"},
			{"review", draft, `[name="start"]:enabled`},
			{"repair", repair, ".fates"},
		} {
			b.open(at(address, "/runs/"+screen.place))
			b.see(screen.ready)
			name := fmt.Sprintf("%s-%s-%d.png", screen.name, look.language, look.width)
			if evaluate[bool](b, `document.documentElement.scrollWidth > innerWidth`) {
				t.Errorf("%s is wider than its window", name)
			}
			if language := evaluate[string](b, `document.documentElement.lang`); language != look.language {
				t.Errorf("%s is in %s", name, language)
			}
			if folder := os.Getenv("CANVASS_TEST_PICTURES"); folder != "" {
				take := chromedp.CaptureScreenshot()
				if screen.name == "review" || screen.name == "repair" || screen.name == "coverage" {
					take = chromedp.FullScreenshot(100)
				}
				picture, err := chromedp.Run(b.ctx, take)
				b.check(err)
				b.check(os.WriteFile(filepath.Join(folder, name), picture, 0o644))
			}
		}
	}
}
