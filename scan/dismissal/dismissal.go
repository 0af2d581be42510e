// Package dismissal holds people's decisions that a finding may stand, or that a
// site need not be reviewed. They live in the repository, to be reviewed like code.
//
// A dismissal is tied to the digest of its site's code, so it lapses as soon as
// that code changes or its last day is over, and follows the code when its file
// is renamed.
package dismissal

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"canvass/internal/yamlfile"
	"canvass/runtime/source"
	"canvass/scan/finding"
	"canvass/scan/report"
)

// Path is where a repository keeps its dismissals.
const Path = ".canvass/dismissals.yaml"

// Version is the version of that file. Version 1 had no titles, kinds, authors or dates.
const Version = 2

const header = "# Written by `canvass dismiss`. Commit this file. An entry lapses when its site's code changes.\n"

// File is the content of [Path].
type File struct {
	Version  int     `yaml:"version"`
	Findings []Entry `yaml:"findings"`
	Sites    []Entry `yaml:"sites"` // waived: they are not reviewed at all
}

// Entry names a finding or a site.
type Entry struct {
	ID     string `yaml:"id" json:"id,omitempty"` // for readers; a rename changes it
	Reason string `yaml:"reason" json:"reason,omitempty"`

	Kind   report.DismissalKind `yaml:"kind" json:"kind,omitempty"`
	Author string               `yaml:"author" json:"author,omitempty"`
	Date   yamlfile.Date        `yaml:"date" json:"date,omitempty"`
	Until  yamlfile.Date        `yaml:"until" json:"until,omitempty"` // the last day on which it holds

	Path   string `yaml:"path" json:"path"`
	Within string `yaml:"within" json:"within,omitempty"`
	Rule   string `yaml:"rule" json:"rule,omitempty"`
	Title  string `yaml:"title" json:"title,omitempty"` // by this and the CWE the fault is known on another line
	CWE    int    `yaml:"cwe" json:"cwe,omitempty"`
	Quote  string `yaml:"quote" json:"quote,omitempty"`

	// Twins counts the copies of the quoted line that come before it.
	Twins int `yaml:"twins" json:"twins,omitempty"`

	// Code is the digest of the site's lines that are not blank. The digest of its
	// whole text is understood too.
	Code string `yaml:"code" json:"code"`

	// Secrets tells apart sites that differ only in what is masked. It is too
	// short to give a secret away.
	Secrets string `yaml:"secrets" json:"secrets,omitempty"`
}

// Dismissal is the entry as a report shows it.
func (e Entry) Dismissal() *report.Dismissal {
	return &report.Dismissal{Reason: e.Reason, Kind: e.Kind, Author: e.Author, Date: string(e.Date), Until: string(e.Until), Expired: e.expired()}
}

// told is what the entry's finding said of itself.
func (e Entry) told() finding.Kind {
	return finding.Kind{Rule: e.Rule, CWE: e.CWE, Title: e.Title, Quote: e.Quote}
}

func (e Entry) expired() bool { return e.Until.Passed() }

// Same reports whether two entries name the same thing, for whatever reason.
func (e Entry) Same(other Entry) bool { return e.Path == other.Path && e.sameCode(other) }

// sameCode compares all but the path.
func (e Entry) sameCode(other Entry) bool {
	return e.Code == other.Code && e.Rule == other.Rule && e.Within == other.Within && e.Twins == other.Twins &&
		e.Secrets == other.Secrets && source.Squeeze(e.Quote) == source.Squeeze(other.Quote)
}

// Parse reads a dismissals file. An empty one has no entries.
func Parse(name string, data []byte) (*File, error) {
	file := &File{Version: Version}
	if len(data) == 0 {
		return file, nil
	}
	at, err := yamlfile.Read(name, data, file)
	if file.Version > Version { // which explains any key that is unknown
		return nil, fmt.Errorf("%s was written by a newer canvass (version %d); upgrade to read it", name, file.Version)
	} else if err != nil {
		return nil, err
	}
	if err := cmp.Or(checkCodes(at.Key("findings"), file.Findings), checkCodes(at.Key("sites"), file.Sites)); err != nil {
		return nil, err
	}
	return file, nil
}

// checkCodes refuses an entry that was typed by hand, and could never apply.
func checkCodes(at yamlfile.Place, entries []Entry) error {
	for i := range entries {
		if entry := at.Index(i); entry.Key("code") == entry { // a step to a missing key stays where it is
			return entry.Errorf("this entry has no \"code\", which ties it to its site; take it out, and let `canvass dismiss` write it")
		}
	}
	return nil
}

// Bytes writes the file, sorted by path so that branches seldom conflict.
func (f *File) Bytes() ([]byte, error) {
	data := fmt.Appendf(nil, "%sversion: %d\n", header, Version)
	data = appendEntries(appendEntries(data, "findings", f.Findings), "sites", f.Sites)
	if _, err := Parse(Path, data); err != nil { // or every scan would refuse it
		return nil, fmt.Errorf("no scan could read the dismissals with this one added; take out those that have lapsed: %w", err)
	}
	return data, nil
}

func appendEntries(data []byte, key string, entries []Entry) []byte {
	if len(entries) > 0 {
		data = fmt.Appendf(data, "%s:\n", key)
	}
	for _, e := range slices.SortedStableFunc(slices.Values(entries), func(a, b Entry) int { return strings.Compare(a.Path, b.Path) }) {
		margin := "  - "
		for _, field := range [][2]string{
			{"id", e.ID}, {"reason", e.Reason}, {"kind", string(e.Kind)}, {"author", e.Author}, {"date", string(e.Date)}, {"until", string(e.Until)},
			{"path", e.Path}, {"within", e.Within}, {"rule", e.Rule}, {"title", e.Title}, {"cwe", unlessZero(e.CWE)},
			{"quote", e.Quote}, {"twins", unlessZero(e.Twins)}, {"code", e.Code}, {"secrets", e.Secrets},
		} {
			if field[1] != "" || field[0] == "code" {
				data, margin = fmt.Appendf(data, "%s%s: %s\n", margin, field[0], yamlfile.Quote(field[1])), "    "
			}
		}
	}
	return data
}

func unlessZero(n int) string {
	if n == 0 {
		return ""
	}
	return strconv.Itoa(n)
}

// Add adds an entry to a list, in place of any for the same thing.
func Add(list []Entry, entry Entry) []Entry {
	return append(slices.DeleteFunc(list, entry.Same), entry)
}
