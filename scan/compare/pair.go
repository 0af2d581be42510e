package compare

import (
	"slices"
	"strings"

	"canvass/cache"
	"canvass/runtime/source"
	"canvass/scan/change"
	"canvass/scan/finding"
	"canvass/scan/rules"
	"canvass/shard/outline"
)

const (
	maxKeyedLines = 20 // of a quote
	minKeyedBytes = 3  // a lone bracket is no code to know a finding by
)

// lineKey is one way in which a line of the snapshot may be a line of the base.
// Two lines match if they share a key. Its zero fields do not count.
type lineKey struct {
	rule, code string
	path       string // at the base
	line       int    // at the base
	name       string // of the block, in brackets so that none is not ""
	body       cache.Digest
}

// keyer gives the lines of one file, on one side of a change, their keys.
type keyer struct {
	file    *change.File // nil if the file is unchanged
	doc     *source.Doc  // nil if it is no text
	oldPath string
	atBase  bool

	bodies map[int]cache.Digest // by a block's first line
	gained map[string]int       // how many more copies of some code there are after the change
}

func newKeyer(file *change.File, doc *source.Doc, oldPath string, atBase bool) *keyer {
	k := &keyer{file: file, doc: doc, oldPath: oldPath, atBase: atBase, bodies: map[int]cache.Digest{}, gained: map[string]int{}}
	if atBase && file != nil && file.Before != nil && file.After != nil {
		for line := 1; line <= file.Before.Lines(); line++ {
			k.gained[file.Before.Essence(line)]--
		}
		for line := 1; line <= file.After.Lines(); line++ {
			k.gained[file.After.Essence(line)]++
		}
	}
	return k
}

// keysOf returns a finding's keys: those that tie it to one line, and the others.
func (k *keyer) keysOf(f *finding.Finding) (tight, loose []lineKey) {
	rule := f.Scan        // what another scan found at the base excuses nothing
	if len(f.Ways) == 0 { // an agent may give one fault another rule each time, so pair compares its kind
		rule += "/" + f.Rule
	}
	if f.Site.Bytes == 0 || k.doc == nil { // the finding is the file itself
		return []lineKey{{rule: rule, path: k.oldPath}}, nil
	}
	for line := f.Line; line <= min(f.EndLine, f.Line+maxKeyedLines); line++ {
		var code string
		if len(k.doc.Text(line, line)) <= finding.MaxQuotedLine {
			code = k.doc.Essence(line)
		} else {
			code = source.Squeeze(k.doc.UnmaskedLine(f.Line)[f.Column:][:min(len(f.Quote), len(k.doc.Text(f.Line, f.Line))-f.Column)])
		}
		if line == f.Line || len(code) >= minKeyedBytes {
			moreTight, moreLoose := k.keys(line, rule, code)
			tight, loose = append(tight, moreTight...), append(loose, moreLoose...)
		}
	}
	return tight, loose
}

// keys are those of some code in a line. Code is the same in a block of the same
// name, or in one that was renamed or moved to another file with nothing else changed.
func (k *keyer) keys(line int, rule, code string) (tight, loose []lineKey) {
	if k.file == nil {
		return []lineKey{{rule: rule, code: code, path: k.oldPath, line: line}}, []lineKey{{rule: rule, code: code, path: k.oldPath, name: k.blockName(line)}}
	}
	named := lineKey{rule: rule, code: code, path: k.oldPath, name: k.blockName(line)}
	alike := lineKey{rule: rule, code: code, path: k.oldPath, body: k.body(line)}
	moved := lineKey{rule: rule, code: code, body: alike.body}
	oldLine, kept := line, !k.file.Removes(line, line)
	if !k.atBase {
		oldLine = k.file.OldLine(line)
		kept = oldLine != 0
	}
	switch {
	case !kept:
		return nil, []lineKey{named, alike, moved}
	case k.gained[code] <= 0: // else a new copy could pass for this line, which is still there
		loose = []lineKey{named, alike}
	}
	named.line, alike.line = oldLine, oldLine
	return []lineKey{named, alike}, loose
}

func (k *keyer) blockName(line int) string {
	block, _ := k.doc.BlockAt(line)
	return "[" + block.Name + "]"
}

func (k *keyer) body(line int) cache.Digest {
	block, _ := k.doc.BlockAt(line)
	if _, known := k.bodies[block.Start]; !known {
		k.bodies[block.Start] = bodyOf(k.doc, block)
	}
	return k.bodies[block.Start]
}

// bodyOf digests the code of a block, less the block's own name.
func bodyOf(doc *source.Doc, block outline.Block) cache.Digest {
	var code strings.Builder
	for n := block.Start; n >= 1 && n <= block.End; n++ {
		if doc.Code(n) != "" {
			code.WriteString(doc.Essence(n))
		}
	}
	name := block.Name[strings.LastIndexByte(block.Name, '.')+1:]
	return cache.Sum(strings.Replace(code.String(), name+"(", "(", 1))
}

// findingKeys holds the keys of findings.
type findingKeys map[*finding.Finding][2][]lineKey

// keysOf keys findings that stand on one side. One that is new whatever the base
// holds gets none.
func (c *Change) keysOf(findings []*finding.Finding, atBase bool) findingKeys {
	keys := findingKeys{}
	for path, inFile := range finding.ByFile(findings) {
		side, file, oldPath := c.Head, c.File(path), c.OldPath(path)
		if atBase {
			side, file, oldPath = c.Base, c.FileAtBase(path), path
		}
		doc, _ := side.Tree().Doc(path) // with no text, only the file itself can be a finding
		k := newKeyer(file, doc, oldPath, atBase)
		for _, f := range inFile {
			if isNew := f.Removed || askedBy(f) == rules.ChangeRule && f.Site.Edit.AddsAny(f.Line, f.EndLine); atBase || !isNew {
				tight, loose := k.keysOf(f)
				keys[f] = [2][]lineKey{tight, loose}
			}
		}
	}
	return keys
}

// markOld ties a finding to the base's. It stays new if it has risen to its scan's threshold from below that.
func markOld(f, old *finding.Finding, threshold Threshold) {
	failOn := threshold(f.Scan)
	f.Was, f.New = old, f.Severity.Reaches(failOn) && !old.Severity.Reaches(failOn)
	if f.New {
		f.RoseFrom = old.Severity
	}
}

// pair marks as old each finding that matches one of the base's, using each of those
// once, and returns the base's findings that are left.
func pair(findings []*finding.Finding, keys findingKeys, atBase []*finding.Finding, keysAtBase findingKeys, threshold Threshold) (left []*finding.Finding) {
	taken := map[*finding.Finding]bool{}
	match := func(closeness int, suits func(f, old *finding.Finding) bool) {
		offered := map[lineKey][]*finding.Finding{}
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
				at := slices.IndexFunc(offered[key], func(old *finding.Finding) bool { return !taken[old] && suits(f, old) })
				if taken[f] || at < 0 {
					continue
				}
				old := offered[key][at]
				taken[f], taken[old] = true, true
				markOld(f, old, threshold)
			}
		}
	}
	for closeness := range 2 {
		// Copies of a line that only changed places must not look like a rise and a fall.
		match(closeness, func(f, old *finding.Finding) bool {
			return f.FirstRule() == old.FirstRule() && f.Severity == old.Severity
		})
		match(closeness, func(f, old *finding.Finding) bool { return f.FirstRule() == old.FirstRule() })
	}
	match(0, func(f, old *finding.Finding) bool { return f.Kind().SameOnLine(old.Kind()) })
	for _, old := range atBase {
		if !taken[old] {
			left = append(left, old)
		}
	}
	return left
}
