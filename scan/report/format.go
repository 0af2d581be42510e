package report

import (
	"cmp"
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strings"
)

// Format is a way to write a report.
type Format string

// The formats.
const (
	Text     Format = "text"
	JSON     Format = "json"
	SARIF    Format = "sarif"
	Markdown Format = "markdown"
	HTML     Format = "html"
	GitHub   Format = "github"
	GitLab   Format = "gitlab"
)

// Style describes where text is shown. Markdown heeds only Full, and the other formats nothing.
type Style struct {
	Color bool
	Width int // of the terminal, or 0 if there is none

	// Full shows every finding in full, and not only the gravest of the new ones, or what fits in a comment.
	Full bool
}

// ParseFormat reads a format's name, in any letter case.
func ParseFormat(name string) (Format, error) {
	format := Format(strings.ToLower(strings.TrimSpace(name)))
	if !slices.Contains([]Format{Text, JSON, SARIF, Markdown, HTML, GitHub, GitLab}, format) {
		return "", unknownFormat(name)
	}
	return format, nil
}

func unknownFormat(name string) error {
	return fmt.Errorf("%q is no format; use text, json, sarif, markdown, html, github or gitlab", name)
}

// FormatOf returns the format that a file's extension stands for, or else text.
func FormatOf(file string) Format {
	file = strings.ToLower(file)
	if strings.HasSuffix(file, ".sarif.json") {
		return SARIF
	}
	byExtension := map[string]Format{".json": JSON, ".sarif": SARIF, ".md": Markdown, ".markdown": Markdown, ".html": HTML, ".htm": HTML}
	return cmp.Or(byExtension[filepath.Ext(file)], Text)
}

// Write writes r in one format. It does not change r.
func Write(w io.Writer, f Format, r *Report, s Style) error {
	switch f {
	case Text:
		return writeText(w, r, s)
	case JSON:
		return writeJSON(w, *r)
	case SARIF:
		return writeSARIF(w, r, sarifLimits{results: githubMaxResults, gzipped: githubMaxGzipped})
	case Markdown:
		return writeMarkdown(w, r, s)
	case HTML:
		return writeHTML(w, r)
	case GitHub:
		return writeGitHub(w, r)
	case GitLab:
		return writeGitLab(w, r)
	}
	return unknownFormat(string(f))
}

// WriteDryRun writes d as JSON, or as text for any other format.
func WriteDryRun(w io.Writer, f Format, d *DryRun, s Style) error {
	if f == JSON {
		return writeDryRunJSON(w, *d)
	}
	return writeDryRunText(w, d, s)
}
