package selector

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path"
	"slices"
	"strconv"
	"strings"

	"canvass/internal/memo"
	"canvass/internal/parallel"
	"canvass/runtime/source"
	"canvass/scan/change"
	"canvass/scan/report"
	"canvass/scan/rules"
	"canvass/scan/site"
	"canvass/selectq"
	"canvass/shard"
	"canvass/shard/outline"
)

// File is what one scan's selectors make of one file.
type File struct {
	Skip  selectq.Reason
	Sites []*site.Site
	Calls []Call // what its sites call that other files may define, sorted
}

// leftOut is why a file is skipped that the scan excludes. A rule that applies
// everywhere may have sites in it all the same.
const leftOut selectq.Reason = "excluded"

// match is a line that one selector's pattern matched.
type match struct {
	selector *selector
	line     int
}

// kind is what decides, beside its name, which selectors apply to a file.
type kind struct {
	excluded bool
	script   string // the language that the first line of a file with no extension names
}

func (s *Set) kindOf(tree *source.Tree, name string) (k kind, err error) {
	if _, k.excluded = s.Scan.Excluded(name); k.excluded || path.Ext(name) != "" || !isUnknown(outline.Detect(name, "")) {
		return k, nil
	}
	content, err := tree.Read(name)
	if _, skipped := errors.AsType[*selectq.SkipError](err); skipped { // the search will say why
		return k, nil
	}
	if language := outline.Detect(name, source.Clean(content[:min(len(content), 200)])); !isUnknown(language) {
		k.script = language.Name
	}
	return k, err
}

func isUnknown(language *outline.Language) bool { return language == outline.Detect("", "") }

// pendingFile is a file whose selection is not known yet.
type pendingFile struct {
	kind
	file      *selectq.File
	key       memo.Key
	selection *File
	matches   []match
	secrets   []*selector // those that may find a secret in it
	imports   bool        // it may import from one of the scan's modules
	called    []Call      // what other files call in it, sorted
}

// Select is [site.Source.Select].
func (s *Set) Select(ctx context.Context, in site.Input) (selection site.Selection, err error) {
	files, err := s.withCallees(ctx, in.Tree, in.Files)
	for i, file := range files {
		selection.Sites = append(selection.Sites, file.Sites...)
		if file.Skip == selectq.Changed {
			selection.Sites = append(selection.Sites, site.Unreadable(in.Tree, in.Files[i].Path, file.Skip))
		} else if file.Skip != "" {
			selection.Skipped = append(selection.Skipped, report.Place{Path: in.Files[i].Path, Reason: string(file.Skip)})
		}
	}
	if in.Tree == s.Head { // now, before later stages write on the sites
		_ = s.known.Save(2 * len(in.Tree.Files())) // it only saves time
	}
	return selection, err
}

// InFiles selects in each of the files alone, and returns a selection for each.
func (s *Set) InFiles(ctx context.Context, tree *source.Tree, files []selectq.File) ([]File, error) {
	return s.inFiles(ctx, tree, files, nil)
}

func (s *Set) inFiles(ctx context.Context, tree *source.Tree, files []selectq.File, called map[string][]Call) ([]File, error) {
	selections := make([]File, len(files))
	var pending []*pendingFile
	kinds := map[kind]bool{}
	for i := range files {
		file := &files[i]
		content, err := tree.ContentKey(file)
		if file.Skip != "" && file.Skip != selectq.TooLarge || err != nil {
			selections[i].Skip = cmp.Or(file.Skip, selectq.Changed)
			if !s.Scan.Includes(file.Path) {
				selections[i].Skip = leftOut
			}
			continue
		}
		// Sites hold offsets, so the size guards against a filter that has since been dropped.
		key := memo.KeyOf(file.Path, content, strconv.FormatInt(file.Size, 10), strconv.FormatBool(s.included[file.Path]))
		if calls := called[file.Path]; len(calls) > 0 {
			key = memo.KeyOf(fmt.Sprint(calls), string(key[:]))
		}
		var known bool
		if selections[i], known = s.known.Get(key); !known {
			next := &pendingFile{file: file, key: key, selection: &selections[i], called: called[file.Path]}
			if next.kind, err = s.kindOf(tree, file.Path); err != nil {
				return nil, err
			}
			next.selection.Skip = file.Skip // a rule may yet select it by name
			pending, kinds[next.kind] = append(pending, next), true
		}
	}
	for kind := range kinds {
		if err := s.search(ctx, tree, pending, kind); err != nil {
			return nil, err
		}
	}
	err := parallel.Each(ctx, parallel.Cores(), len(pending), func(i int) error {
		next := pending[i]
		pending[i] = nil // so that its matches make room for its sites
		return s.settle(tree, next)
	})
	return selections, err
}

// settle finds a searched file's sites, and keeps them unless it could not be read.
func (s *Set) settle(tree *source.Tree, pending *pendingFile) (err error) {
	selected := pending.selection
	if selected.Sites, err = s.sitesIn(tree, pending); err != nil {
		skip, ok := errors.AsType[*selectq.SkipError](err)
		if !ok {
			return err
		}
		selected.Skip = cmp.Or(skip.Reason, selectq.Unreadable)
	}
	for _, found := range selected.Sites {
		found.Apart = s.included[found.Path]
	}
	lasting := selected.Skip != selectq.Changed && selected.Skip != selectq.Unreadable
	if pending.excluded {
		selected.Skip = leftOut
	}
	if lasting {
		s.known.Put(pending.key, *selected)
	}
	return nil
}

// search reads the pending files of one kind: each once, for all the patterns that
// apply to it.
func (s *Set) search(ctx context.Context, tree *source.Tree, pending []*pendingFile, of kind) error {
	byPath := map[string]*pendingFile{}
	for _, next := range pending {
		if next.kind == of {
			byPath[next.file.Path] = next
		}
	}
	var active []*selector
	query := selectq.Query{CleanLines: true, Only: func(path string) bool { return byPath[path] != nil }}
	for i, by := range s.greps {
		if slices.Contains(by.languages, of.script) {
			by.pattern.Globs = nil
		}
		if !of.excluded || by.rule.Everywhere {
			active, query.Patterns = append(active, &s.greps[i]), append(query.Patterns, by.pattern)
		}
	}
	if len(active) == 0 {
		return nil
	}
	if !of.excluded && !s.All {
		query.Patterns = append(query.Patterns, s.importHints...)
	}
	for found, err := range tree.Grep(ctx, query) {
		if err != nil {
			return err
		}
		file := byPath[found.Path]
		file.selection.Skip = found.Skip
		for _, hit := range found.Hits {
			for _, index := range hit.Patterns {
				if index >= len(active) {
					file.imports = true
				} else if by := active[index]; by.secret != "" {
					file.suspect(by)
				} else if by.unless == nil || len(hit.Text) > shard.LongLine || !by.unless().MatchString(hit.Text) {
					file.matches = append(file.matches, match{by, hit.Line})
				}
			}
		}
	}
	return nil
}

func (s *Set) sitesIn(tree *source.Tree, pending *pendingFile) ([]*site.Site, error) {
	path := pending.file.Path
	var whole []*rules.Rule
	for _, by := range s.files {
		if (!pending.excluded || by.rule.Everywhere) && by.pattern.Globs.Match(path) && !slices.Contains(whole, by.rule) {
			whole = append(whole, by.rule)
		}
	}
	// For an exact rule the file itself is the finding, so it need not be text.
	itself := &site.Site{Path: path, Line: 1, EndLine: 1}
	for _, rule := range whole {
		if rule.Exact != "" {
			itself.Exact = append(itself.Exact, shard.Signal{Line: 1, Rule: rule.ID})
		}
	}
	sites, err := s.sitesInText(tree, pending, slices.DeleteFunc(whole, func(rule *rules.Rule) bool { return rule.Exact != "" }))
	if len(itself.Exact) > 0 {
		blob, _ := pending.file.BlobID() // or it would not be pending
		itself.Sum = string(blob)
		sites = slices.Insert(sites, 0, itself)
	}
	return sites, err
}

func (s *Set) sitesInText(tree *source.Tree, pending *pendingFile, whole []*rules.Rule) ([]*site.Site, error) {
	path := pending.file.Path
	all := s.All && !pending.excluded && maybeSource(outline.Detect(path, ""))
	isNotebook := !pending.excluded && outline.Detect(path, "").IsNotebook()
	signals, err := pending.secretSignals(tree)
	if err != nil || pending.selection.Skip != "" || len(signals)+len(pending.matches)+len(whole)+len(pending.called) == 0 && !all && !isNotebook && !pending.imports {
		return nil, err
	}
	doc, err := tree.Load(path)
	if err != nil {
		return nil, err
	}
	if pending.imports {
		pending.matches = append(pending.matches, s.renamedMatches(doc)...)
	}
	used := map[int][]string{}
	for _, m := range withoutDefinitions(doc, tree.Read, pending.matches) {
		if m.selector.uses {
			names := change.UsedOn(doc, m.line, m.selector.grep())
			used[m.line] = append(used[m.line], names...)
			if len(names) == 0 {
				continue
			}
		}
		if signal, ok := m.signal(doc); ok {
			signals = append(signals, signal)
		}
	}
	if isNotebook {
		signals = append(signals, s.cellSignals(doc, pending.matches)...)
	}
	for _, rule := range whole {
		signals = append(signals, shard.Cover(doc.Outline, rule.ID)...)
	}
	if all {
		signals = append(signals, shard.Cover(doc.Outline, rules.AllRule)...)
	}
	signals = site.WorthAsking(s.Scan, doc, signals)
	sites := site.Around(s.Scan, doc, signals)
	if s.followsCalls() {
		own, others := s.callsOf(doc, sites, pending.matches)
		if family(path) != "" {
			pending.selection.Calls = others
		}
		if callees := slices.Concat(calleeSignals(doc, own), calleeSignals(doc, pending.called)); len(callees) > 0 {
			sites = site.Around(s.Scan, doc, append(signals, site.WorthAsking(s.Scan, doc, callees)...))
		}
	}
	for i := range sites {
		for line := sites[i].Line; len(used) > 0 && line <= sites[i].EndLine; line++ {
			for _, name := range used[line] {
				sites[i].Uses = append(sites[i].Uses, strings.Clone(name))
			}
		}
		slices.Sort(sites[i].Uses)
		sites[i].Uses = slices.Compact(sites[i].Uses)
	}
	return sites, nil
}

// maybeSource is false only for what is known to be prose or data.
func maybeSource(language *outline.Language) bool {
	return language.Source || isUnknown(language)
}

// near is how much of a long line `unless` sees around a match.
const near = 400

// signal places a match. On a long line, which is many statements, each match
// counts for itself, and `unless` looks only at the text near it. Past very many
// matches, all the rest of the line is taken.
func (m match) signal(doc *source.Doc) (shard.Signal, bool) {
	const maxPlaces = 10_000
	signal := shard.Signal{Line: min(m.line, doc.Lines()), Rule: m.selector.rule.ID}
	line := doc.UnmaskedLine(signal.Line)
	if len(line) <= shard.LongLine {
		return signal, true
	}
	limit := maxPlaces
	if m.selector.rule.Exact != "" {
		limit = -1 // each is a finding
	}
	places := m.selector.grep().FindAllStringIndex(line, limit)
	for _, at := range places {
		if m.selector.unless == nil || !m.selector.unless().MatchString(source.Excerpt(line, at[0], near)) {
			signal.Columns = append(signal.Columns, at[0])
		}
	}
	if len(places) == limit {
		signal.Columns = shard.CoverColumns(signal.Columns, places[limit-1][1], len(line))
	}
	return signal, len(signal.Columns) > 0 || len(places) == 0
}
