package dismissal

import (
	"testing"

	"canvass/scan/finding"
	"canvass/scan/internal/scantest"
	"canvass/scan/report"
	"canvass/scan/rules"
	"canvass/scan/site"
	"canvass/shard"
)

func TestAGrantIsInDoubtOnlyWhileItsFindingIsMissing(t *testing.T) {
	tree := scantest.NewRepo(t).Commit(map[string]string{"a.py": "def load(key):\n    text = 'select ' + key\n    db.run(text)\n"}).Tree()
	scan := scantest.Scan(t, `{goal: Find bugs., rules: [{id: sql, ask: "?", select: [{grep: select}]}]}`)
	in := site.Holding(scan, scantest.Must(tree.Doc("a.py"))(t), shard.Signal{Line: 2, Rule: "sql"})
	confirmed := func(title, quote string) *finding.Finding {
		f := scantest.Must(finding.New(scan, tree, in, finding.Claim{Rule: "sql", Severity: rules.High, Title: title, Quote: quote, Occurrence: 1}))(t)
		f.Status = report.Confirmed
		return f
	}
	first, again := confirmed("A key becomes SQL", "text = 'select ' + key"), confirmed("Unbound input", "db.run(text)")
	d := scantest.Must(Read(tree, Barred{}))(t)
	grants := []Grant{{Entry: d.EntryFor(first)}}
	if doubts := d.Doubts(grants, []*finding.Finding{first, again}); len(doubts) > 0 {
		t.Errorf("beside its own finding, the doubts are %+v", doubts)
	}
	doubts := d.Doubts(grants, []*finding.Finding{again})
	if len(doubts) != 1 {
		t.Fatalf("the doubts are %+v", doubts)
	}
	again.Restated = doubts[0].Earlier
	d.Grant(grants, []*finding.Finding{again})
	if again.Dismissal == nil {
		t.Error("the grant does not cover the finding that restates its own")
	}
}
