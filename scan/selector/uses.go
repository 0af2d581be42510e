package selector

import (
	"context"
	"regexp"
	"strings"

	"canvass/internal/lazy"
	"canvass/runtime/source"
	"canvass/scan/rules"
	"canvass/selectq"
	"canvass/shard/outline"
)

// usedNames finds the names whose uses a selector asks for.
func (c Config) usedNames(ctx context.Context, selector rules.Selector, globs *selectq.Globs) ([]string, error) {
	if selector.UsesOfChanged {
		if c.Change == nil {
			return nil, nil
		}
		return c.Change.Redeclared(), nil
	}
	query := selectq.Query{
		Patterns:   []selectq.Pattern{{Expr: selector.UsesOf, IgnoreCase: selector.IgnoreCase, Fixed: selector.FixedString, Globs: globs}},
		Only:       c.Scan.Includes,
		CleanLines: true,
	}
	var names []string
	marker := selector.Regexp(selector.UsesOf)
	for found, err := range c.Head.Grep(ctx, query) {
		if err != nil {
			return nil, err
		}
		doc, err := c.Head.Doc(found.Path)
		if err != nil { // the selection of that file will say why
			continue
		}
		for _, hit := range found.Hits {
			if name := markedName(doc, hit.Line, marker); name != "" {
				names = append(names, name)
			}
		}
	}
	return names, nil
}

// declared finds the name in what the outline takes for no definition, such as a
// prototype or an interface's method.
var declared = lazy.Regexp(`^[^=(]*?(\w+)\s*\(`)

// markedName is the name of what a marker stands above, beside or, in a function, inside.
func markedName(doc *source.Doc, line int, marker *regexp.Regexp) string {
	inside := ""
	for _, def := range doc.Definitions() {
		switch {
		case def.Doc <= line && line <= def.NameLine:
			return def.Name
		case def.NameLine < line && line <= def.End && (def.Kind == outline.Function || isDocstring(doc, def, line)):
			inside = def.Name
		}
	}
	const reach = 12
	for next := line; inside == "" && next <= min(line+reach, doc.Lines()); next++ {
		if code := strings.TrimSpace(marker.ReplaceAllString(doc.Code(next), "")); code != "" {
			if found := declared().FindStringSubmatch(code); found != nil {
				return found[1]
			}
			break
		}
	}
	return inside
}

// isDocstring reports whether a line is in the string that opens a definition's body.
func isDocstring(doc *source.Doc, def outline.Definition, line int) bool {
	body := strings.TrimSpace(doc.Text(def.NameLine+1, line))
	return strings.HasPrefix(body, `"""`) && !strings.Contains(strings.TrimSuffix(body[3:], `"""`), `"""`)
}
