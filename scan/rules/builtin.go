package rules

import (
	"bytes"
	"crypto/sha256"
	"embed"
	"encoding/json"
	"fmt"
	"path"
	"slices"
	"strings"

	"canvass/internal/yamlfile"
)

// A built-in scan is a folder of scan files. Its scan.yaml defines the rules, and
// each other file adds selectors to them, as if it extended the one before.
//
//go:embed builtin
var builtin embed.FS

// parsedBuiltins holds those files as JSON, which is several times as quick to read.
// Each is kept under the digest of its YAML, so an edited file is never read stale.
//
//go:generate go test -run TestBuiltinFiles -update .
//go:embed builtin.generated.json
var parsedBuiltins []byte

// Builtins lists the built-in scans, sorted.
func Builtins() []string {
	return embeddedNames("builtin")
}

// embeddedNames lists a folder that is known to be embedded.
func embeddedNames(folder string) []string {
	entries, _ := builtin.ReadDir(folder)
	names := make([]string, len(entries))
	for i, entry := range entries {
		names[i] = entry.Name()
	}
	return names
}

// builtinFiles lists a built-in scan's files in the order in which they apply.
func builtinFiles(name string) []string {
	folder := path.Join("builtin", name)
	files := []string{path.Join(folder, "scan.yaml")}
	for _, file := range embeddedNames(folder) {
		if file != "scan.yaml" {
			files = append(files, path.Join(folder, file))
		}
	}
	return files
}

// loadBuiltin runs at the start of most scans, so it leaves validation to the tests.
func loadBuiltin(name string) (*Scan, error) {
	if !slices.Contains(Builtins(), name) {
		advice := "use the name of a file there, or one of: " + strings.Join(Builtins(), ", ")
		if yamlfile.Nearest(name, Builtins()) != "" {
			advice = yamlfile.Suggest(name, Builtins())
		}
		return nil, fmt.Errorf("%w %q: it is not built in, and not in %s; %s", ErrUnknownScan, name, Folder, advice)
	}
	var parsed map[string]scanFile
	if err := json.Unmarshal(parsedBuiltins, &parsed); err != nil {
		return nil, err
	}
	s := &Scan{Name: name, Security: name == "security"}
	for _, file := range builtinFiles(name) {
		data, err := builtin.ReadFile(file)
		if err != nil {
			return nil, err
		}
		edits, known := parsed[digest(data)]
		if !known {
			if err := yamlfile.Decode(file, data, &edits); err != nil {
				return nil, err
			}
		}
		edits.apply(s)
	}
	s.guesses = len(s.Exclude)
	for _, rule := range s.Rules {
		for i := range rule.Select {
			rule.Select[i].Builtin = true
		}
	}
	return s, nil
}

// digest is the same whichever line endings git checked the file out with.
func digest(data []byte) string {
	return fmt.Sprintf("%x", sha256.Sum256(bytes.ReplaceAll(data, []byte("\r"), nil)))
}
