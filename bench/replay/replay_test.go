package main

import (
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"canvass/internal/gittest"
	"canvass/scan"
)

func TestMain(m *testing.M) {
	if ledger := os.Getenv(ledgerVariable); ledger != "" {
		exit(serveAgent(ledger))
	}
	os.Exit(m.Run())
}

func TestReplay(t *testing.T) {
	var app strings.Builder
	for i := range 60 {
		fmt.Fprintf(&app, "def handler_%d(x):\n    return eval(quoted(x))\n\n\n", i)
	}
	repo := gittest.New(t)
	repo.WriteAll(map[string]string{"app.py": app.String(), "lib.py": "def quoted(x):\n    return x\n"})
	repo.Commit("start")
	repo.Write("app.py", "def idle():\n    return 2\n\n\n"+app.String()) // the scripted skim rates it 0
	repo.Commit("move every site down")
	repo.Write("lib.py", "def quoted(x):\n    return repr(x)\n")
	repo.Commit("edit what the agent looks up")

	o := options{repo: repo.Dir, canvass: filepath.Join(t.TempDir(), "canvass.exe"), commits: 2, skim: "on"}
	if out, err := exec.Command("go", "build", "-o", o.canvass, "canvass/cmd/canvass").CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	steps, err := replay(o, io.Discard)
	if err != nil {
		t.Fatal(err)
	}
	if moved := steps[0]; moved.rescan.total() != moved.rescan.skim || moved.rescan.skim*2 > moved.full.skim || moved.base.total() == 0 || moved.findings == 0 || moved.files <= app.Len() {
		t.Errorf("only the new function should be skimmed, and its hunk reviewed: %+v", moved)
	}
	if edited := steps[1]; edited.rescan.mapped() != edited.full.mapped() || edited.rescan.mapReplies == 0 {
		t.Errorf("editing the helper should cost the whole shard, whatever --base has cached: %+v", edited)
	}
	if err := summarize(io.Discard, steps); err != nil {
		t.Error(err)
	}

	o.peek = true
	if steps, err = replay(o, io.Discard); err != nil {
		t.Fatal(err)
	}
	if steps[0].stale <= steps[0].findings || summarize(io.Discard, steps) == nil {
		t.Errorf("an agent that reads unseen should leave its shard and every finding stale: %+v", steps[0])
	}
}

func TestOnlyARegroupedShardOfSeenSitesIsNotStale(t *testing.T) {
	h := &history{seen: map[string]bool{"a": true, "b": true, "a+b and a helper": true, "b, once alone": true}}
	warm := []scan.ShardTrail{{Sites: []scan.SiteTrail{{ID: "a"}, {ID: "b"}}}}
	for _, c := range []struct {
		cold             receipt
		stale, regrouped int
	}{
		{receipt{IDs: []string{"a", "b"}, View: "a+b and a helper"}, 0, 0},
		{receipt{IDs: []string{"a", "b"}, View: "a+b and an edited helper"}, 1, 0},
		{receipt{IDs: []string{"a", "c"}, View: "a+c and a helper"}, 1, 0},
		{receipt{IDs: []string{"a"}, View: "a and a helper"}, 0, 1},
		{receipt{IDs: []string{"b"}, View: "b, once alone"}, 0, 1},
	} {
		c.cold.EachSite = c.cold.IDs
		if stale, regrouped := h.compare(warm, []receipt{c.cold}); stale != c.stale || len(regrouped) != c.regrouped {
			t.Errorf("%+v: %d stale and %d regrouped", c, stale, len(regrouped))
		}
	}
}
