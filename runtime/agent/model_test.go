package agent

import (
	"testing"
)

func FuzzParseModel(f *testing.F) {
	f.Add(" opus?Effort=MAX&&thinking=true&context=1m\n")
	f.Add("?thinking=false")
	f.Add("gpt-5 ?")
	f.Fuzz(func(t *testing.T, text string) {
		model, err := ParseModel(text)
		if again, _ := ParseModel(model.String()); err == nil && again != model {
			t.Errorf("%+v is written %q, which reads as %+v", model, model, again)
		}
	})
}
