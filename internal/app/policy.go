package app

// A policy is a folder that the job supplies, laid out like the user's config folder:
//
//	config.yaml    the settings that a repository could have, and "allow"
//	scans/*.yaml   they all run, unless config.yaml names some
//	lessons.yaml
//
// It stands in for the repository's settings. The repository may add scans and lower the
// threshold of the gate, and sets nothing aside except as "allow" says.

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"

	"canvass/internal/yamlfile"
	"canvass/scan"
	"canvass/scan/dismissal"
	"canvass/scan/lesson"
	"canvass/scan/rules"
)

const (
	configFile  = "config.yaml"
	scansFolder = "scans"
)

// exception is a way in which a repository can set findings aside.
type exception string

const (
	ownDismissals exception = "dismissals"
	ownComments   exception = "comments" // canvass:ignore
	ownWaivers    exception = "waivers"
	ownLessons    exception = "lessons"
	ownIntent     exception = "intended"
	ownProfile    exception = "profile"
)

// UnmarshalText also takes "none", which allows nothing.
func (e *exception) UnmarshalText(text []byte) error {
	*e = exception(strings.ToLower(strings.TrimSpace(string(text))))
	if !slices.Contains([]exception{ownDismissals, ownComments, ownWaivers, ownLessons, ownIntent, ownProfile, "none"}, *e) {
		return fmt.Errorf("%q is nothing that a policy can allow; list some of dismissals, comments, waivers, lessons, intended and profile, or write none", text)
	}
	return nil
}

// policy is nil where there is none.
type policy struct {
	Settings `yaml:",inline"`
	Allow    []exception `yaml:"allow"`

	dir     string
	lessons lesson.List
}

// readPolicy reads the policy in a folder or, as in a repository's checkout, in its .canvass.
func readPolicy(given string) (*policy, error) {
	if _, err := os.ReadDir(given); err != nil {
		return nil, fmt.Errorf("the policy %s is no folder that can be read: %w", given, errors.Unwrap(err))
	}
	for _, dir := range []string{given, filepath.Join(given, filepath.Dir(repoConfig))} {
		// A dismissal is the one exception that names a finding, its author and its code.
		p := &policy{dir: dir, Allow: []exception{ownDismissals}}
		if found, err := p.read(); err != nil {
			return nil, fmt.Errorf("in the policy %s: %w", dir, err)
		} else if found {
			return p, nil
		}
	}
	return nil, fmt.Errorf("the policy %s has no %s, no %s and no scan in %s/, neither there nor in .canvass/", given, configFile, lesson.FileName, scansFolder)
}

func (p *policy) read() (found bool, err error) {
	read := func(name string) ([]byte, error) {
		data, err := filesIn(p.dir)(name)
		found = found || err == nil
		return data, err
	}
	data, err := read(configFile)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return false, err
	}
	if err := yamlfile.Decode(configFile, data, p); err != nil {
		return false, err
	}
	if err := p.check(); err != nil {
		return false, fmt.Errorf("%s: %w", configFile, err)
	}
	if p.lessons, err = lesson.Read(lesson.FileName, read); err != nil || len(p.Scans) > 0 {
		return found, err
	}
	files, err := os.ReadDir(filepath.Join(p.dir, scansFolder))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return false, err
	}
	for _, file := range files {
		extension := filepath.Ext(file.Name())
		if name := strings.TrimSuffix(file.Name(), extension); rules.IsID(name) && (extension == ".yaml" || extension == ".yml") {
			p.Scans, found = append(p.Scans, name), true
		} else if rules.IsFile(file.Name()) && !strings.HasPrefix(name, ".") {
			p.Scans, found = append(p.Scans, scansFolder+"/"+file.Name()), true
		}
	}
	if len(p.Scans) == 0 {
		p.Scans = []string{DefaultScan}
	}
	return found, nil
}

func (p *policy) allows(e exception) bool { return p == nil || slices.Contains(p.Allow, e) }

func (p *policy) barred() scan.Barred {
	return scan.Barred{
		Barred: dismissal.Barred{Findings: !p.allows(ownDismissals), Sites: !p.allows(ownWaivers), Comments: !p.allows(ownComments)},
		Intent: !p.allows(ownIntent),
	}
}

func (p *policy) scans() rules.Source {
	return rules.Source{Read: filesIn(p.dir), Dir: scansFolder, Confined: true}
}

// load reads one of the policy's scans, or a built-in one. The repository has no part in it.
func (p *policy) load(name string) (*rules.Scan, error) {
	if rules.IsFile(name) {
		return parseScan(rules.Sources{p.scans()}, name)
	}
	return rules.Sources{p.scans()}.Load(name)
}

// obeyPolicy puts a policy's settings in place of the repository's, which keeps only its scans and its threshold.
func (l *layers) obeyPolicy() (warnings []string) {
	own, rest := l.repo, l.repo
	rest.Scans, rest.FailOn = nil, ""
	if !reflect.ValueOf(rest).IsZero() {
		warnings = append(warnings, fmt.Sprintf(`under a policy, only "scans" and "failOn" count in %s`, repoConfig))
	}
	p := l.policy
	l.repo, l.repoFile = p.Settings, filepath.Join(p.dir, configFile)
	l.repo.Scans, l.repo.FailOn = own.Scans, own.FailOn
	// Unlike a repository, a policy may ask for more work. The caps still hold.
	u := &l.user
	u.Skim, u.SkimModel, u.Profile, u.Passes = cmp.Or(p.Skim, u.Skim), cmp.Or(p.SkimModel, u.SkimModel), cmp.Or(p.Profile, u.Profile), cmp.Or(p.Passes, u.Passes)
	return warnings
}

// failOn is the threshold that the settings give, and one that can only lower that or a scan's own.
func (l layers) failOn() (threshold, also rules.Severity) {
	first := func(written ...string) rules.Severity {
		severity, _ := rules.ParseSeverity(cmp.Or(written...)) // each layer has been checked
		return severity
	}
	if l.policy == nil || l.given.FailOn != "" {
		return first(l.given.FailOn, l.repo.FailOn, l.user.FailOn), ""
	}
	return first(l.policy.FailOn, l.user.FailOn), first(l.repo.FailOn)
}
