package agent

import (
	"testing"
)

func TestOnlyASizeIsReadInAnyCase(t *testing.T) {
	models := Models{Large: "large", Middle: "middle"}
	for text, want := range map[string]string{
		"Opus": "large", " SONNET?effort=max": "middle?effort=max", "Haiku": "haiku", "Qwen/Qwen3-Coder": "Qwen/Qwen3-Coder", "My-Opus": "My-Opus",
	} {
		if model, err := ParseModel(text); err != nil || models.Resolve(model).String() != want {
			t.Errorf("%q is %q, %v; want %q", text, models.Resolve(model), err, want)
		}
	}
}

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
