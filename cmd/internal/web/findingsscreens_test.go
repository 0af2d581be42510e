//go:build browser

package web_test

import (
	"fmt"
	"maps"
	"strings"
	"testing"

	ct "canvass/cmd/internal/canvasstest"
)

// shopFaults are some of the faults that were planted in examples/shop, as an agent might word them.
var shopFaults = []ct.Args{
	{"rule": "injection", "severity": "critical", "cwe": 89, "title": "Search words reach an SQL query", "quote": `conditions.append(f"name LIKE '%{word.strip()}%'")`,
		"detail":     "Each word of `q` is pasted into the query, and the route needs no login. A visitor can read any table.",
		"suggestion": "conditions.append(\"name LIKE ?\")\nvalues.append(f\"%{word.strip()}%\")",
		"trace": []ct.Args{
			{"path": "shop/catalog.py", "quote": `for word in request.args.get("q", "").split(",")[:8]:`, "note": "The visitor chooses `q`."},
			{"path": "shop/catalog.py", "quote": `f"SELECT {COLUMNS} FROM products WHERE {' AND '.join(conditions)} LIMIT ? OFFSET ?",`, "note": "It becomes part of the statement."},
		}},
	{"rule": "deserialization", "severity": "critical", "title": "A cookie is unpickled", "quote": "return list(pickle.loads(base64.urlsafe_b64decode(cookie)))[:6]"},
	{"rule": "injection", "severity": "high", "title": "A length from the form reaches `eval`", "quote": "metres = float(eval(length))"},
	{"rule": "injection", "severity": "high", "title": "The backup's name reaches a shell", "quote": `subprocess.run(f"zip -qj {archive} {config.DATABASE}", shell=True, check=True)`},
	{"rule": "access", "severity": "high", "title": "Any customer can open any order", "quote": `order = db.one("SELECT * FROM orders WHERE id = ?", order_id)`},
	{"rule": "access", "severity": "high", "title": "A customer can set their own role", "quote": `db.update("users", g.user["id"], changes)`},
	{"rule": "requests", "severity": "medium", "title": "The server fetches any address for an avatar", "quote": `with requests.get(request.form["url"], timeout=5, stream=True) as response:`},
	{"rule": "requests", "severity": "medium", "title": "The payment provider's certificate is not checked", "quote": "verify=False,"},
	{"rule": "access", "severity": "medium", "title": "A reset code can be guessed from the time", "quote": `code = hashlib.md5(f"{email}:{now}".encode()).hexdigest()`},
	{"rule": "requests", "severity": "low", "title": "Signing in redirects to any site", "quote": `return redirect(request.args.get("next", "/"))`},
}

const shopScan = `goal: Find what an outsider can do to the shop.
exclude: [".canvass/**"]
skim: Code that handles a request.
rules:
  - {id: injection, ask: Can input become code?, select: [{grep: 'LIKE|eval\(|shell=True'}]}
  - {id: deserialization, ask: Is input unpickled?, select: [{grep: 'pickle\.loads'}]}
  - {id: access, ask: Who may do this?, select: [{grep: 'FROM orders|db\.update|md5'}]}
  - {id: requests, ask: Where can this lead?, select: [{grep: 'requests\.|redirect\('}]}
`

func shopReviewer(task *ct.Task) ct.Answer {
	verdicts := []ct.Args{}
	switch task.Role {
	case "map":
		for _, site := range task.Sites {
			findings := []ct.Args{}
			for _, fault := range shopFaults {
				if strings.Contains(site.Text, fault["quote"].(string)) && !strings.Contains(site.Text, "def find_order") {
					claim := ct.Args{"detail": fault["title"]}
					maps.Copy(claim, fault)
					findings = append(findings, claim)
				}
			}
			verdicts = append(verdicts, ct.Args{"site": site.ID, "findings": findings})
		}
	case "skim":
		for _, block := range task.Blocks {
			verdicts = append(verdicts, ct.Args{"block": block.ID, "rating": 0})
		}
		return ct.Answer{Value: ct.Args{"ratings": verdicts}}
	case "verify":
		for _, finding := range task.Findings {
			verdicts = append(verdicts, ct.Args{"finding": finding.ID, "verdict": "confirmed", "reason": "Nothing on the way checks or escapes it."})
		}
	default:
		answer := ct.Reviewer(task)
		answer.Value.(ct.Args)["summary"] = "A visitor can read the database through the search, and run code through a cookie."
		return answer
	}
	return ct.Answer{Value: ct.Args{"verdicts": verdicts}}
}

// TestEveryViewOfFindingsFits saves a picture of each, among them the manual's, if CANVASS_TEST_PICTURES names a folder.
func TestEveryViewOfFindingsFits(t *testing.T) {
	w := shop(t)
	w.Remove("tools/import.py")
	w.Write(".canvass/scans/security.yaml", shopScan)
	w.Connect(ct.Exec, shopReviewer)
	w.Edit("shop/catalog.py", "name LIKE '%{", "name = '%{")
	w.Scan(0, "--skim", "on")
	w.Edit("shop/catalog.py", "name = '%{", "name LIKE '%{")
	w.Edit("shop/orders.py", "verify=False", "verify=True")
	scan := w.Scan(0, "--skim", "on")
	other := ct.NewWorld(t, oldCalls(30))
	other.State = w.State
	other.Scan(0, "--agent", "none")
	other.Write(".canvass/scans/security.yaml", exactScan+"  - {id: ask, ask: Is it sound?, select: [{grep: 'def f1'}]}\n")
	incomplete := other.Scan(0, "--agent", "none").Run.ID

	b, address := newTab(t), serve(w)
	for _, look := range []struct {
		language, scheme string
		width            int64
	}{{"en", "light", 1280}, {"zh-CN", "dark", 1280}, {"en", "dark", 390}, {"zh-CN", "light", 390}} {
		b.become(look.language, look.scheme, look.width, 900)
		for _, view := range []struct{ name, place, keys, ready string }{
			{"scan", "/runs/" + scan.Run.ID, "", ".trace"},
			{"incomplete", "/runs/" + incomplete, "", ".outcome.caution"},
			{"one", "/runs/" + scan.Run.ID, "g", ".opened .trace"},
			{"repository", "/findings", "", ".plot path"},
			{"all", "/findings/all?state=any", "?", ".keys:popover-open"},
			{"dismiss", "/runs/" + scan.Run.ID, "xjjxd", "dialog[open]"},
		} {
			b.open(at(address, view.place))
			b.see(".finding h3")
			if view.keys != "" {
				b.press(view.keys)
			}
			b.see(view.ready)
			b.fits(fmt.Sprintf("findings-%s-%s-%d", view.name, look.language, look.width))
		}
	}
}
