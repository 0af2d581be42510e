package runtime

import (
	"encoding/json"
	"strings"
	"testing"
)

type scored struct {
	Site   string `json:"site"`
	Scores []int  `json:"scores"`
}

const scoredSchema = `{"type":"object","required":["verdicts"],"properties":{"verdicts":{"type":"array","items":{
	"type":"object","required":["site","scores"],
	"properties":{"site":{"type":"string"},"scores":{"type":"array","uniqueItems":true,"items":{"type":"integer","minimum":1}}}}}}}`

// However a model answers, each item ends with a verdict that has what the schema asks for, or there is a problem.
func FuzzJudge(f *testing.F) {
	const good = `{"site":"a","scores":[1]},{"site":"b","scores":[]}`
	for _, answer := range []string{
		`{"verdicts":[` + good + `]}`,
		`{"verdicts":[` + good + `],"Verdicts":[{"site":"a"},{"site":"b"}]}`,
		`{"verdicts":[` + good + `,{"site":"a","scores":[]},{"site":"c"}]}`,
		`{"verdicts":[{"site":"a","scores":[1e9999999]},{"site":"b","scores":[1e-9999999]}]}`,
		`{"verdicts":[{"site":"a","scores":[1],"Scores":null}]}`,
		`{"verdicts":null}`,
	} {
		f.Add(answer)
	}
	validate, err := new(schemas).validator(json.RawMessage(scoredSchema))
	if err != nil {
		f.Fatal(err)
	}
	batch := Batch[scored]{IDField: "site", Accept: func(_ string, verdict scored, _ *Offer) (scored, []string) { return verdict, nil }}
	f.Fuzz(func(t *testing.T, answer string) {
		accepted := map[string]scored{}
		if problems := batch.judge(json.RawMessage(answer), []string{"a", "b"}, validate, accepted, &Offer{}); len(problems) == 0 && len(accepted) != 2 {
			t.Errorf("no problem is found with %v", accepted)
		}
		for id, verdict := range accepted {
			if id != "a" && id != "b" || verdict.Scores == nil {
				t.Errorf("%s was accepted as %+v", id, verdict)
			}
		}
	})
}

func TestAnOutsizeVerdictGoesBackAlone(t *testing.T) {
	validate, err := new(schemas).validator(json.RawMessage(scoredSchema))
	if err != nil {
		t.Fatal(err)
	}
	batch := Batch[scored]{IDField: "site", Accept: func(_ string, verdict scored, _ *Offer) (scored, []string) { return verdict, nil }}
	answer := `{"verdicts":[{"site":"a","scores":[` + strings.Repeat("{},", 500_000) + `1]},{"site":"b","scores":[1]}]}`
	accepted := map[string]scored{}
	problems := batch.judge(json.RawMessage(answer), []string{"a", "b"}, validate, accepted, &Offer{})
	if len(problems) != 1 || !strings.Contains(problems[0], "site a: its verdict is over 256 KB") || len(accepted) != 1 {
		t.Errorf("got %.200q, and accepted %v", problems[:min(len(problems), 3)], accepted)
	}
}
