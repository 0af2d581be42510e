package scan

import (
	"slices"
	"strings"

	"canvass/cache"
	"canvass/runtime/source"
	"canvass/scan/change"
	"canvass/scan/rules"
)

const (
	maxTwinLines = 20 // of a quote
	minTwinBytes = 3  // a lone bracket is no code to know a finding by
)

// twinKey is one way in which a line of the snapshot may be a line of the base.
// Two lines are twins if they share a key. Its zero fields do not count.
type twinKey struct {
	rule, code string
	path       string // at the base
	line       int    // at the base
	name       string // of the block, in brackets so that none is not ""
	body       cache.Digest
}

// twinning gives the lines of one file, on one side of a change, their keys.
type twinning struct {
	file    *change.File // nil if the file is unchanged
	doc     *source.Doc  // nil if it is no text
	oldPath string
	atBase  bool

	bodies map[int]cache.Digest // by a block's first line
	gained map[string]int       // how many more copies of some code there are after the change
}

func newTwinning(file *change.File, doc *source.Doc, oldPath string, atBase bool) *twinning {
	t := &twinning{file: file, doc: doc, oldPath: oldPath, atBase: atBase, bodies: map[int]cache.Digest{}, gained: map[string]int{}}
	if atBase && file != nil && file.Before != nil && file.After != nil {
		for line := 1; line <= file.Before.Lines(); line++ {
			t.gained[file.Before.Essence(line)]--
		}
		for line := 1; line <= file.After.Lines(); line++ {
			t.gained[file.After.Essence(line)]++
		}
	}
	return t
}

// keysOf returns a finding's keys: those that tie it to one line, and the others.
func (t *twinning) keysOf(f *finding) (tight, loose []twinKey) {
	rule := f.Scan + "/" + f.Rule          // what another scan found at the base excuses nothing
	if f.site.Bytes == 0 || t.doc == nil { // the finding is the file itself
		return []twinKey{{rule: rule, path: t.oldPath}}, nil
	}
	for line := f.Line; line <= min(f.EndLine, f.Line+maxTwinLines); line++ {
		var code string
		if len(t.doc.Text(line, line)) <= maxQuotedLine {
			code = t.doc.Essence(line)
		} else {
			code = source.Squeeze(t.doc.UnmaskedLine(f.Line)[f.column:][:min(len(f.Quote), len(t.doc.Text(f.Line, f.Line))-f.column)])
		}
		if line == f.Line || len(code) >= minTwinBytes {
			moreTight, moreLoose := t.keys(line, rule, code)
			tight, loose = append(tight, moreTight...), append(loose, moreLoose...)
		}
	}
	return tight, loose
}

// keys are those of some code in a line. Code is the same in a block of the same
// name, or in one that was renamed or moved to another file with nothing else changed.
func (t *twinning) keys(line int, rule, code string) (tight, loose []twinKey) {
	if t.file == nil {
		return []twinKey{{rule: rule, code: code, path: t.oldPath, line: line}}, []twinKey{{rule: rule, code: code, path: t.oldPath, name: t.blockName(line)}}
	}
	named := twinKey{rule: rule, code: code, path: t.oldPath, name: t.blockName(line)}
	alike := twinKey{rule: rule, code: code, path: t.oldPath, body: t.body(line)}
	moved := twinKey{rule: rule, code: code, body: alike.body}
	oldLine, kept := line, !t.file.Removes(line, line)
	if !t.atBase {
		oldLine = t.file.OldLine(line)
		kept = oldLine != 0
	}
	switch {
	case !kept:
		return nil, []twinKey{named, alike, moved}
	case t.gained[code] <= 0: // else a new copy could pass for this line, which is still there
		loose = []twinKey{named, alike}
	}
	named.line, alike.line = oldLine, oldLine
	return []twinKey{named, alike}, loose
}

func (t *twinning) blockName(line int) string {
	block, _ := t.doc.BlockAt(line)
	return "[" + block.Name + "]"
}

// body digests the code of a line's block, less the block's own name.
func (t *twinning) body(line int) cache.Digest {
	block, _ := t.doc.BlockAt(line)
	digest, known := t.bodies[block.Start]
	if !known {
		var code strings.Builder
		for n := block.Start; n >= 1 && n <= block.End; n++ {
			if t.doc.Code(n) != "" {
				code.WriteString(t.doc.Essence(n))
			}
		}
		name := block.Name[strings.LastIndexByte(block.Name, '.')+1:]
		digest = cache.Sum(strings.Replace(code.String(), name+"(", "(", 1))
		t.bodies[block.Start] = digest
	}
	return digest
}

// twinKeys holds the keys of findings.
type twinKeys map[*finding][2][]twinKey

// twinKeysOf keys findings that stand on one side. One that is new whatever the
// base holds gets none.
func (p *Plan) twinKeysOf(on *side, findings []*finding) twinKeys {
	keys := twinKeys{}
	byFile(findings, func(path string, findings []*finding) {
		file, oldPath := p.change.File(path), p.change.OldPath(path)
		if on == p.base {
			file, oldPath = p.change.FileAtBase(path), path
		}
		doc, _ := on.tree.Doc(path) // with no text, only the file itself can be a finding
		t := newTwinning(file, doc, oldPath, on == p.base)
		for _, f := range findings {
			if on == p.base || !newOutright(f) {
				tight, loose := t.keysOf(f)
				keys[f] = [2][]twinKey{tight, loose}
			}
		}
	})
	return keys
}

// pair marks as old each finding that has a twin among the base's, using each twin
// once, and returns the base's findings that are left. A finding stays new if it has
// risen to its scan's threshold from a twin below that.
func pair(findings []*finding, keys twinKeys, atBase []*finding, keysAtBase twinKeys, threshold func(*rules.Scan) rules.Severity) (left []*finding) {
	taken := map[*finding]bool{}
	match := func(closeness int, suits func(f, old *finding) bool) {
		offered := map[twinKey][]*finding{}
		for _, old := range atBase {
			for _, key := range keysAtBase[old][closeness] {
				offered[key] = append(offered[key], old)
			}
		}
		for _, f := range findings {
			for _, key := range keys[f][closeness] {
				for len(offered[key]) > 0 && taken[offered[key][0]] {
					offered[key] = offered[key][1:]
				}
				at := slices.IndexFunc(offered[key], func(old *finding) bool { return !taken[old] && suits(f, old) })
				if taken[f] || at < 0 {
					continue
				}
				old, failOn := offered[key][at], threshold(f.scan)
				taken[f], taken[old] = true, true
				f.New = f.Severity.Reaches(failOn) && !old.Severity.Reaches(failOn)
				if f.New {
					f.RoseFrom = old.Severity
				}
			}
		}
	}
	for closeness := range 2 {
		// Copies of a line that only changed places must not look like a rise and a fall.
		match(closeness, func(f, old *finding) bool { return f.Severity == old.Severity })
		match(closeness, func(_, _ *finding) bool { return true })
	}
	for _, old := range atBase {
		if !taken[old] {
			left = append(left, old)
		}
	}
	return left
}
