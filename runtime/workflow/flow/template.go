package flow

import (
	"fmt"
	"strings"

	"canvass/internal/lazy"
	"canvass/internal/yamlfile"
)

// A template is text with {{name}} or {{name.field}} in it. What stands between the braces is a path.
type template string

var (
	nameForm    = lazy.Regexp(`^[\pL_][\pL\d_]*$`)
	placeholder = lazy.Regexp(`\{\{([^{}]*)\}\}`)

	// A "${name}}" is a shell's.
	halfPlaceholder = lazy.Regexp(`\{\{\S*|(^|[^$])\{[\pL\d_. ]+\}\}`)
)

// UnmarshalText refuses a mistyped placeholder, which would be shown, or given to a
// tool, as it stands. Braces that pair up are code, as in {user: {name}}.
func (t *template) UnmarshalText(data []byte) error {
	text := string(data)
	slip := halfPlaceholder().FindString(placeholder().ReplaceAllString(text, "…"))
	if slip != "" && strings.Count(text, "{") != strings.Count(text, "}") {
		return fmt.Errorf("%.40q lacks a brace; a value is written as {{name}}", strings.TrimSpace(slip))
	}
	*t = template(text)
	return nil
}

func (t template) paths() (paths []string) {
	for _, match := range placeholder().FindAllString(string(t), -1) {
		paths = append(paths, pathOf(match))
	}
	return paths
}

// onlyPath is "" unless the template is one placeholder and nothing else.
func (t template) onlyPath() string {
	if placeholder().FindString(string(t)) != string(t) {
		return ""
	}
	return pathOf(string(t))
}

// fill makes one pass, so a value that looks like a placeholder stays as it is.
func (t template) fill(text func(path string) string) string {
	return placeholder().ReplaceAllStringFunc(string(t), func(match string) string { return text(pathOf(match)) })
}

func pathOf(placeholder string) string { return strings.TrimSpace(strings.Trim(placeholder, "{}")) }

func nameOf(path string) string {
	name, _, _ := strings.Cut(path, ".")
	return name
}

func checkName(name string, at yamlfile.Place) error {
	if !nameForm().MatchString(name) {
		return at.Errorf("%q cannot be a name; use letters, digits and _", name)
	}
	return nil
}
