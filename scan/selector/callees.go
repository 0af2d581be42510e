package selector

// A rule with `callees` also selects the functions that its sites call. Calls are
// matched to definitions by name, and only one step is taken.

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"canvass/internal/lazy"
	"canvass/runtime/source"
	"canvass/scan/rules"
	"canvass/scan/site"
	"canvass/selectq"
	"canvass/shard"
	"canvass/shard/outline"
)

// maxDefiners is how many files may define a name that is followed: an interface
// and what implements it. With more, the name does not say which one is called.
const maxDefiners = 2

// maxCalleeBytes leaves out the longest functions, which would take much of what callees cost.
// The caller's agent can still look them up.
const maxCalleeBytes = 4 << 10

// Call is a function's name, and the rule of a site that calls it.
type Call struct{ Name, Rule string }

func compareCalls(a, b Call) int {
	return cmp.Or(cmp.Compare(a.Name, b.Name), cmp.Compare(a.Rule, b.Rule))
}

var (
	// A call with no arguments is handed no input, and is mostly a getter.
	call  = lazy.Regexp(`(\w+[?!]?)(?:\(\)?| params\b)`)
	route = lazy.Regexp(`(?:\(\s*|path\(r?)['"\x60](?:[^'"\x60]*)['"\x60],(.*)`)
	named = lazy.Regexp(`(\w+)['"]?\s*[,)\]]`)
)

// calledOn lists the names that a line calls with arguments. A line that a selector
// matched may be a route, which names its handler after the path without calling it.
func calledOn(code string, matched bool) (names []string) {
	for _, found := range call().FindAllStringSubmatch(code, -1) {
		if !strings.HasSuffix(found[0], ")") {
			names = append(names, found[1])
		}
	}
	if !matched {
		return names
	}
	if handlers := route().FindStringSubmatch(code); handlers != nil {
		for _, found := range named().FindAllStringSubmatch(handlers[1], -1) {
			names = append(names, found[1])
		}
	}
	return names
}

// callsOf returns the calls to follow from a file's sites: those of its own functions, and the rest.
func (s *Set) callsOf(doc *source.Doc, sites []*site.Site, matches []match) (own, others []Call) {
	matched := map[int]bool{}
	for _, m := range matches {
		matched[m.line] = matched[m.line] || m.selector.rule.Callees
	}
	defined, heads := map[string]bool{}, map[int]string{}
	for _, def := range doc.Definitions() {
		if def.Kind == outline.Function {
			defined[def.Name], heads[def.NameLine] = true, def.Name
		}
	}
	for _, from := range sites {
		for _, rule := range from.Asks {
			if !s.Scan.Rule(rule).Callees {
				continue
			}
			for line := from.Line; line <= from.EndLine; line++ {
				if len(doc.Text(line, line)) > shard.LongLine {
					continue
				}
				for _, name := range calledOn(doc.Code(line), matched[line]) {
					next := Call{strings.Clone(name), rule}
					if name == heads[line] {
						continue
					} else if defined[name] {
						own = append(own, next)
					}
					// A controller often calls a service's method that has the name of its own.
					if !defined[name] || strings.HasSuffix("."+from.Name, "."+name) {
						others = append(others, next)
					}
				}
			}
		}
	}
	slices.SortFunc(own, compareCalls)
	slices.SortFunc(others, compareCalls)
	return slices.Compact(own), slices.Compact(others)
}

// calleeSignals marks the functions that are called, of which calls is sorted.
func calleeSignals(doc *source.Doc, calls []Call) (signals []shard.Signal) {
	for _, def := range doc.Definitions() {
		if def.Kind != outline.Function || !hasBody(doc, def) || len(doc.Text(def.Start, def.End)) > maxCalleeBytes {
			continue
		}
		at, _ := slices.BinarySearchFunc(calls, Call{Name: def.Name}, compareCalls)
		for ; at < len(calls) && calls[at].Name == def.Name; at++ {
			signals = append(signals, shard.Signal{Line: def.NameLine, Rule: calls[at].Rule})
		}
	}
	return signals
}

// hasBody is false for a method of an interface, and for a line too long to tell.
func hasBody(doc *source.Doc, def outline.Definition) bool {
	return len(doc.Text(def.NameLine, def.NameLine)) <= shard.LongLine &&
		(!strings.HasSuffix(doc.Code(def.End), ";") || strings.ContainsAny(doc.Text(def.NameLine, def.End), "{="))
}

// family names the languages that call each other. It is "" where calls are followed
// only within a file: in C, other files mostly hold the program's general routines.
func family(path string) string {
	switch name := outline.Detect(path, "").Name; name {
	case "javascript", "typescript":
		return "javascript"
	case "java", "kotlin", "scala", "groovy":
		return "java"
	case "python", "go", "c#", "php", "ruby", "rust", "swift", "dart", "elixir", "lua", "perl":
		return name
	}
	return ""
}

// withCallees selects in the files, and adds the functions that other files call.
// Callers and definitions are sought in the whole tree, so one folder, or the changed
// files of a base, get the sites that a full scan would give them.
func (s *Set) withCallees(ctx context.Context, tree *source.Tree, files []selectq.File) ([]File, error) {
	selections, err := s.InFiles(ctx, tree, files)
	if err != nil || !s.followsCalls() {
		return selections, err
	}
	rest := relatives(tree, files)
	inRest, err := s.InFiles(ctx, tree, rest)
	if err != nil {
		return nil, err
	}
	called, err := s.resolve(ctx, tree, append(slices.Clip(files), rest...), append(slices.Clip(selections), inRest...))
	if err != nil {
		return nil, err
	}
	var again []selectq.File
	var places []int
	for i, file := range files {
		if len(called[file.Path]) > 0 {
			again, places = append(again, file), append(places, i)
		}
	}
	wider, err := s.inFiles(ctx, tree, again, called)
	for i, selection := range wider {
		selections[places[i]] = selection
	}
	return selections, err
}

// relatives lists the tree's other files that may call, or be called by, some of these.
func relatives(tree *source.Tree, files []selectq.File) (rest []selectq.File) {
	if len(files) == len(tree.Files()) {
		return nil
	}
	given, families := make(map[string]bool, len(files)), map[string]bool{}
	for _, file := range files {
		given[file.Path], families[family(file.Path)] = true, true
	}
	delete(families, "")
	for _, file := range tree.Files() {
		if !given[file.Path] && families[family(file.Path)] {
			rest = append(rest, file)
		}
	}
	return rest
}

func (s *Set) followsCalls() bool {
	return !s.All && slices.ContainsFunc(s.Scan.Rules, func(rule rules.Rule) bool { return rule.Callees })
}

// resolve returns, by path and sorted, the calls of what each file defines. A file
// whose exclusion is taken back has no part in it, so it moves no other file's sites.
func (s *Set) resolve(ctx context.Context, tree *source.Tree, files []selectq.File, selections []File) (map[string][]Call, error) {
	calls := map[string][]Call{}
	for i, file := range files {
		if len(selections[i].Calls) > 0 && !s.included[file.Path] {
			calls[family(file.Path)] = append(calls[family(file.Path)], selections[i].Calls...)
		}
	}
	if len(calls) == 0 {
		return nil, nil
	}
	candidates := map[string][]selectq.File{}
	for i, file := range files {
		if of := family(file.Path); calls[of] != nil && selections[i].Skip == "" && !s.included[file.Path] {
			candidates[of] = append(candidates[of], file)
		}
	}
	called := map[string][]Call{}
	for of, list := range calls {
		slices.SortFunc(list, compareCalls)
		defining, err := tree.DefiningAmong(ctx, candidates[of])
		if err != nil {
			return nil, err
		}
		for _, next := range slices.Compact(list) {
			if paths := defining(next.Name); len(paths) <= maxDefiners {
				for _, path := range paths {
					called[path] = append(called[path], next)
				}
			}
		}
	}
	return called, nil
}
