// Package starter holds the files that a new script begins from.
package starter

import (
	_ "embed"
	"strings"
)

// TypesFile is the name under which a starter expects [Types] beside it.
const TypesFile = "canvass.d.ts"

// Types declares a script's globals, for editors.
//
//go:embed canvass.d.ts
var Types string

//go:embed starter.js
var script string

// Script is a commented script. The name must need no quoting.
func Script(name string) string { return strings.ReplaceAll(script, "NAME", name) }
