package review_test

import (
	"strings"
	"testing"

	"canvass/runtime"
	"canvass/runtime/agent"
	"canvass/scan/internal/scantest"
	"canvass/scan/review"
	"canvass/scan/rules"
)

func TestTheSkimsModelReviewsOnlyShardsRatedZeroThroughout(t *testing.T) {
	type try struct {
		ratings  string // of the two sites; "-" is none
		mapModel string
		atBase   bool
		fails    bool // the small model gives no verdict
		misses   bool // the bug
		want     string
	}
	for name, test := range map[string]struct {
		rules string
		tries []try // on one cache
	}{
		"rated 0":                           {tries: []try{{ratings: "00", want: "map small, verify large"}, {ratings: "00"}}},
		"one site rated 1":                  {tries: []try{{ratings: "01", want: "map large, verify large"}}},
		"ratings that come after a cap":     {tries: []try{{ratings: "0-", want: "map large, verify large"}, {ratings: "00"}}},
		"the skim is turned off later":      {tries: []try{{ratings: "00", want: "map small, verify large"}, {ratings: "--", want: "map large"}}},
		"the reviewers' model is named":     {tries: []try{{ratings: "00", mapModel: "large", want: "map large, verify large"}}},
		"a change pays":                     {tries: []try{{ratings: "00", atBase: true, want: "map large, verify large"}}},
		"a change after a full scan":        {tries: []try{{ratings: "00", want: "map small, verify large"}, {ratings: "00", atBase: true, want: "map large"}}},
		"only the small model sees the bug": {tries: []try{{ratings: "00", want: "map small, verify large"}, {ratings: "00", atBase: true, misses: true, want: "map large"}}},
		"the small model fails":             {tries: []try{{ratings: "00", fails: true, want: "map small, map large, verify large"}, {ratings: "00"}}},
		"a rule of the user's":              {rules: `{id: mine, ask: "Is it logged?", select: [{grep: eval}]}`, tries: []try{{ratings: "00", want: "map large, verify large"}}},
	} {
		t.Run(name, func(t *testing.T) {
			repo := scantest.NewRepo(t)
			snapshot := repo.Commit(map[string]string{"a.py": "def one(x):\n    return eval(x)\n\ndef two(y):\n    return eval(y)\n"})
			scan := scantest.Must(rules.Parse("test.yaml", []byte("{extend: security, rules: ["+test.rules+"]}"), nil))(t)
			for _, try := range test.tries {
				model := &scantest.Agent{Flag: "eval(x)", Answer: func(task agent.Task) string {
					if try.fails && task.Model.Name == "small" {
						return `{"verdicts": []}`
					}
					return ""
				}}
				if try.misses {
					model.Flag = ""
				}
				run := repo.RunWith(runtime.Config{
					Backend: model, Model: agent.Model{Name: "large"},
					RoleModels: map[agent.Role]agent.Model{agent.Skim: {Name: "small"}, agent.Map: {Name: try.mapModel}},
				})
				sites := scantest.Sites(t, scan, snapshot.Tree())
				for i, s := range sites {
					s.Rated, s.Rating = try.ratings[i] != '-', strings.Count(try.ratings[i:i+1], "1")
				}
				r := review.New(review.Config{Run: run, Scan: scan, Tools: snapshot, AtBase: try.atBase})
				r.AddSites(sites)
				review.Recall(t.Context(), run, r)
				if left := review.Estimate(run, 0, r); (left.SmallMap.Agents == 1) != strings.HasPrefix(try.want, "map small") {
					t.Errorf("%+v: the estimate is %+v", try, left)
				}
				review.Complete(t.Context(), run, r)
				var asked []string
				for _, task := range append(model.Asked(agent.Map), model.Asked(agent.Verify)...) {
					asked = append(asked, string(task.Role)+" "+task.Model.Name)
				}
				if got := strings.Join(asked, ", "); got != try.want || r.Unfinished() > 0 || len(r.Findings()) != 1 {
					t.Errorf("%+v: asked %q, with %d unfinished and %d findings", try, got, r.Unfinished(), len(r.Findings()))
				}
				if small := review.SitesBySmall([]*review.Review{r}); try.want != "" && (small == 2) != (strings.HasPrefix(try.want, "map small") && !try.fails) {
					t.Errorf("%+v: %d sites count as the small model's", try, small)
				}
			}
		})
	}
}
