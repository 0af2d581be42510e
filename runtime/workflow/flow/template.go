package flow

import (
	"fmt"
	"regexp"
	"strings"
	"sync"

	"canvass/internal/yamlfile"
)

// A template is text with {{name}} or {{name.field}} in it.
var placeholder = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\{\{([^{}]*)\}\}`) })

func placeholders(template string) (paths []string) {
	for _, match := range placeholder().FindAllStringSubmatch(template, -1) {
		paths = append(paths, strings.TrimSpace(match[1]))
	}
	return paths
}

// A "${name}}" is a shell's.
var halfPlaceholder = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\{\{\S*|(^|[^$])\{[\pL\d_. ]+\}\}`) })

// checkBraces refuses a mistyped placeholder, which would be shown, or given to a tool, as it stands.
// Braces that pair up are code, as in {user: {name}}.
func checkBraces(template string) error {
	if strings.Count(template, "{") == strings.Count(template, "}") {
		return nil
	}
	if slip := halfPlaceholder().FindString(placeholder().ReplaceAllString(template, "…")); slip != "" {
		return fmt.Errorf("%.40q lacks a brace; a value is written as {{name}}", strings.TrimSpace(slip))
	}
	return nil
}

// alone returns the path of a template that is one placeholder and nothing else.
func alone(template string) (path string, ok bool) {
	if template == "" || placeholder().FindString(template) != template {
		return "", false
	}
	return placeholders(template)[0], true
}

// fill makes one pass, so a value that looks like a placeholder stays as it is.
func fill(template string, text func(path string) string) string {
	return placeholder().ReplaceAllStringFunc(template, func(match string) string { return text(placeholders(match)[0]) })
}

func rootOf(path string) string {
	name, _, _ := strings.Cut(path, ".")
	return name
}

var nameForm = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^[\pL_][\pL\d_]*$`) })

func checkName(name string, at yamlfile.Place) error {
	if !nameForm().MatchString(name) {
		return at.Errorf("%q cannot be a name; use letters, digits and _", name)
	}
	return nil
}
