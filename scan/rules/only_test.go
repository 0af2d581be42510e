package rules

import "testing"

func TestOnlyDropsTheSitesThatNoRulePicked(t *testing.T) {
	security, err := Load("security", nil)
	if err != nil {
		t.Fatal(err)
	}
	for _, general := range []string{"xss", ChangeRule, SkimRule} {
		scans, err := Only([]*Scan{security, {Name: "other"}}, []string{"xss", general})
		if err != nil || len(scans) != 1 {
			t.Fatalf("with %s, there are %d scans: %v", general, len(scans), err)
		}
		if s := scans[0]; len(s.Rules) != 1 || s.Changes != (general == ChangeRule) || (s.Skim != "") != (general == SkimRule) {
			t.Errorf("with %s, there are %d rules, changes: %v, and the skim %q", general, len(s.Rules), s.Changes, s.Skim)
		}
	}
}
