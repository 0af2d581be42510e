package app

import (
	"encoding/json"
	"os"
	"path/filepath"
	"testing"
)

func TestACacheUnderTheHomeFolder(t *testing.T) {
	_, state := scriptRequest(t, "")
	home := t.TempDir()
	t.Setenv("HOME", home)
	t.Setenv("USERPROFILE", home)
	if err := os.WriteFile(filepath.Join(state, "config.yaml"), []byte("cache: ~/kept\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	for given, want := range map[string]string{"": filepath.Join(home, "kept"), "~": home, "~/a": filepath.Join(home, "a"), "~a": "~a"} {
		if filled, _, err := (Settings{Cache: given}).WithUserFile(); filled.Cache != want || err != nil {
			t.Errorf("%q gives %q, %v", given, filled.Cache, err)
		}
	}
	if got := (Settings{Cache: "~/a"}).pathsFrom(state).Cache; got != filepath.Join(home, "a") {
		t.Errorf("a detached run would use %s", got)
	}
}

// FuzzSettings holds that whatever a config file may say can be stored with a run, and read again.
func FuzzSettings(f *testing.F) {
	f.Add("model: opus?effort=max\nmaxUsd: 2.5\ntimeout: 90\npermission: Edit\nfailOn: High\nscans: [a]\n")
	f.Add("maxUsd: inf\n")
	f.Fuzz(func(t *testing.T, text string) {
		settings, err := readSettings("config.yaml", func(string) ([]byte, error) { return []byte(text), nil })
		if err != nil {
			return
		}
		settings.Prices = nil // they are read from the file each time
		stored, err := json.Marshal(settings)
		if err != nil {
			t.Fatal(err)
		}
		var again Settings
		if err := json.Unmarshal(stored, &again); err != nil || again.check() != nil || again.Timeout != settings.Timeout {
			t.Errorf("%s reads as %+v, %v", stored, again, err)
		}
	})
}

func TestOnlyACapInDollarsAloneNeedsPrices(t *testing.T) {
	usd, tokens := Settings{MaxUSD: new(2.0)}, Settings{MaxTokens: new(int64(1000))}
	for name, test := range map[string]struct {
		layers
		want bool
	}{
		"the default":                 {layers{}, false},
		"a loop's default":            {layers{given: Settings{MaxUSD: new(10.0), DefaultUSD: true}}, false},
		"a flag":                      {layers{given: usd, user: tokens}, true},
		"the user's file":             {layers{user: usd}, true},
		"the repository's file":       {layers{repo: usd}, true},
		"one that is passed over":     {layers{repo: Settings{MaxUSD: new(500.0)}}, false},
		"tokens are capped over that": {layers{given: tokens, user: usd}, false},
	} {
		if got := test.config(nil).NeedsPrices; got != test.want {
			t.Errorf("%s: %t", name, got)
		}
	}
}

func TestWhoSwitchesTheSkim(t *testing.T) {
	for name, test := range map[string]struct {
		layers
		hasSmallModel, want bool
	}{
		"a known small model":        {layers{}, true, true},
		"any other agent":            {layers{}, false, false},
		"a flag":                     {layers{given: Settings{Skim: On}, repo: Settings{Skim: Off}}, false, true},
		"a model that is named":      {layers{user: Settings{SkimModel: "tiny"}}, false, true},
		"a model, but off":           {layers{given: Settings{Skim: Off, SkimModel: "tiny"}}, true, false},
		"the repository may stop it": {layers{repo: Settings{Skim: Off}}, true, false},
		"but not start it":           {layers{repo: Settings{Skim: On, SkimModel: "tiny"}}, false, false},
	} {
		if on, _ := test.skims(test.hasSmallModel); on != test.want {
			t.Errorf("%s: the skim is on: %t", name, on)
		}
	}
}
