package tools_test

import (
	"slices"
	"strings"
	"testing"

	"canvass/cache"
	"canvass/runtime/tools"
)

func TestOrderIsEvidence(t *testing.T) {
	// Each letter is a block. The site is R, and a space is a blank line.
	file := func(layout string) string {
		return strings.NewReplacer(
			"G", "app.use(requireLogin)\n", "O", "app.use(openDoor)\n", "R", "app.get('/admin', show)\n", " ", "\n", "/", "// A remark.\n",
			"A", "function a() {\n  return 1\n}\n", "B", "function b() {\n  return 2\n}\n",
		).Replace(layout)
	}
	const guard, opener, define = `grep {"pattern":"requireLogin"}`, `grep {"pattern":"openDoor"}`, `definition {"name":"a"}`
	const readGuard = `read {"path":"a.js","start":5,"end":5}`
	for _, test := range []struct {
		requests      []string
		before, after string
		holds         bool
	}{
		{[]string{guard}, "A G R", "A R G", false},
		{[]string{guard}, "A G R", "B  G A / R", true},
		{[]string{guard}, "R G R", "G R R", false},
		{[]string{guard, opener}, "G O R", "O G R", false},
		{[]string{guard, opener}, "GO R", "GBO R", false},
		{[]string{guard, opener}, "GO R", "B G/O R", true},
		{[]string{readGuard}, "A G R", "A R G", false},
		{[]string{readGuard}, "A G R", "A G O R", false},
		{[]string{readGuard}, "A G R", "B A  G  / R O", true},
		{[]string{define}, "A R", "R A", false},
		{[]string{define}, "A R", "G A B R", true},
	} {
		before := toolset(t, tools.IgnoreLines, map[string]string{"a.js": file(test.before)})
		site := 1 + strings.Count(file(test.before[:strings.LastIndex(test.before, "R")]), "\n")
		seen := []tools.Passage{{Path: "a.js", Start: site, End: site}}
		var evidence []cache.Evidence
		for _, request := range test.requests {
			reply := call(t, before, request)
			seen, evidence = append(seen, reply.Passages...), append(evidence, *reply.Evidence)
		}
		evidence = append(evidence, before.Order(seen)...)
		holds := func(b *tools.Set) bool {
			return !slices.ContainsFunc(evidence, func(e cache.Evidence) bool { return !b.Holds(t.Context(), e) })
		}
		if got := holds(toolset(t, tools.IgnoreLines, map[string]string{"a.js": file(test.after)})); got != test.holds || !holds(before) {
			t.Errorf("%v from %q to %q: holds is %v, and %v where it was made", test.requests, test.before, test.after, got, holds(before))
		}
	}
}

func TestALookUpThatWasStoredWithNoOrderMisses(t *testing.T) {
	b := toolset(t, tools.IgnoreLines, map[string]string{"a.js": "guard()\n"})
	if b.Holds(t.Context(), cache.Evidence{Tool: "grep", Query: []byte(`{"pattern":"guard"}`), Answer: cache.Sum("a.js::guard()\n")}) {
		t.Error("it holds")
	}
}
