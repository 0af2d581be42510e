package planner

import (
	"testing"

	"canvass/scan/rules"
)

// Whatever a planner answers is refused, or is a scan for the user's own goal that can be kept.
func FuzzAnswer(f *testing.F) {
	f.Add(`{"name":"../a; b","goal":"mine","failOn":"none","exclude":["b/**"],"rules":[{"id":"c","ask":"d?","cwe":95,"select":[{"grep":"e\\(","glob":"*.py"},{"files":["f"]}]}]}`)
	f.Fuzz(func(t *testing.T, answer string) {
		scan, err := parse([]byte(answer), "the goal")
		if err != nil {
			return
		}
		if _, err := scan.YAML(); err != nil || scan.Goal != "the goal" || scan.FailOn != "" || !rules.IsID(scan.Name) {
			t.Errorf("%+v, %v", scan, err)
		}
	})
}
