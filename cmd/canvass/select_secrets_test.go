package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"canvass/cmd/internal/canvasstest"
	"canvass/secret"
	"canvass/selectq"
)

// secretSamples hide secrets as far as can be from what gives them away. They are
// in parts, so that no scanner takes this file for a leak.
func secretSamples() map[string]string {
	filler := strings.Repeat("plain words here\n", 200)
	samples := map[string]string{
		"key":     "-----BEGIN RSA PRIVATE " + "KEY-----\n" + strings.Repeat(strings.Repeat("Ab/Cd+Ef", 8)+"\n", 60) + "Zq==\n-----END RSA PRIVATE KEY-----\n",
		"section": "[database]\n" + strings.Repeat("name = value\n", 75) + "password = swordfish\n",
		"pair":    "AKIA" + "J7Q2M4XW9ZP3K5RT\n" + strings.Repeat("aB3/dE5+", 5) + "\n",
		"url":     "postgres://app:" + "swordfish@db/main\n",
	}
	for name, text := range samples {
		samples[name] = filler + text + filler
	}
	samples["column"] = "user,password\n" + filler + "ci,swordfish42\n"
	return samples
}

func TestNoLineThatMaskChangesMayBeKept(t *testing.T) {
	for name, text := range secretSamples() {
		masked, start, secrets := secret.Mask(text), 0, 0
		for line := range strings.Lines(text) {
			span := selectq.Span{Start: start, End: start + len(line) - 1}
			if start += len(line); masked[span.Start:start] == line {
				continue
			}
			secrets++
			if first := (selectq.Span{End: 1}); holdsNoSecret([]byte(text), []selectq.Span{span}) || holdsNoSecret([]byte(text), []selectq.Span{first, span}) {
				t.Errorf("%s: would keep %q", name, line)
			}
		}
		if secrets == 0 {
			t.Errorf("%s holds no secret", name)
		}
	}
}

func TestSelectKeepsLinesButNoSecret(t *testing.T) {
	t.Parallel()
	files := secretSamples()
	files["unknown"], files["plain"] = "acme_0f3a9c1d5e7b2468ace0\n", "a harmless line\n"
	w := canvasstest.NewWorld(t, files)
	args := []string{"select", "grep", "--rev", "HEAD", "-e", "harmless", "-e", `swordfish|acme_|Zq==|dE5`}
	first := w.Run(args...).Want(0).Stdout
	if again := w.Run(args...).Want(0).Stdout; again != first || strings.Count(first, "\n") != len(files) {
		t.Errorf("got %q, then %q", first, again)
	}
	stores, _ := filepath.Glob(filepath.Join(w.State, "*", "local", "matches", "*.matches"))
	if len(stores) != 1 {
		t.Fatalf("found the stores %q", stores)
	}
	stored, err := os.ReadFile(stores[0])
	if err != nil {
		t.Fatal(err)
	}
	for line := range strings.Lines(first) {
		parts := strings.SplitN(strings.TrimSpace(line), ":", 3)
		if kept := strings.Contains(string(stored), parts[2]); kept != (parts[0] == "plain") {
			t.Errorf("%s: kept is %t", parts[0], kept)
		}
	}
}
