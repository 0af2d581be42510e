package report

import (
	"fmt"
	"net/url"
	"strings"
	"unicode/utf16"
)

func (p runLayout) result(f *Finding) sarifResult {
	var result sarifResult
	level, score := sarifSeverity(f.Severity)
	result.Level, result.Rank = level, score*10
	result.PartialFingerprints.LineHash, result.PartialFingerprints.ID = f.LineHash, f.ID
	result.Properties.Severity, result.Properties.Status, result.Properties.New = string(f.Severity), f.Status, f.New
	result.Properties.CWE, result.Properties.Tool = f.CWE, f.Tool
	result.BaselineState = baselineState(p.report, f)
	result.CodeFlows, result.Fixes, result.Suppressions = codeFlows(f), fixes(f), suppressions(f)

	// The id comes last, and is never what a limit cuts.
	id := message("\n\n"+join(" · ", f.Weakness(), "Finding "+f.ID), githubMaxDescription).Text
	result.Message = message(join("\n\n", f.Title, describe(cause{Finding: f})), gitlabMaxMessage-len(id))
	result.Message.Text += id

	// relate reports whether there is room for more.
	relate := func(related sarifLocation, text string) bool {
		if len(result.RelatedLocations) == githubMaxRelated {
			return false
		}
		related.ID, related.Message = len(result.RelatedLocations)+1, message(text, githubMaxDescription)
		result.RelatedLocations = append(result.RelatedLocations, related)
		return true
	}

	// A pull request shows an alert only if all its lines are in the diff.
	last := f.EndLine
	if p.report.Scope.Base != "" && f.EndLine > f.Line {
		last = f.Line
		relate(locationOf(f, f.Line+1, f.EndLine), "The rest of the quoted code")
	}
	result.Locations = []sarifLocation{locationOf(f, f.Line, last)}

	for _, way := range f.NotableWaysIn() {
		relate(lineOf(way.Path, way.Line, ""), "Way in: "+way.String())
	}
	for _, chain := range p.chains[f.ID] {
		for i, other := range chain.steps {
			if other != f && !relate(locationOf(other, other.Line, other.EndLine), fmt.Sprintf("Step %d of the chain “%s”: %s", i+1, chain.title, other.Title)) {
				break
			}
		}
	}
	return result
}

// locationOf spans whole lines of a finding's file.
func locationOf(f *Finding, line, endLine int) sarifLocation {
	line = max(line, 1)
	endLine = max(endLine, line)
	last := f.Quote[strings.LastIndexByte(f.Quote, '\n')+1:]
	if i := endLine - f.Frame.Line; i >= 0 && i < len(f.Frame.Lines) {
		last = f.Frame.Lines[i]
	}
	units := len(utf16.Encode([]rune(strings.TrimRight(last, "\r"))))

	var l sarifLocation
	l.PhysicalLocation.ArtifactLocation.URI = relativeURI(f.Path)
	l.PhysicalLocation.Region = sarifRegion{StartLine: line, StartColumn: 1, EndLine: endLine, EndColumn: units + 1}
	return l
}

// relativeURI encodes each segment of a path. That includes colons, since one
// in the first segment would read as a scheme.
func relativeURI(path string) string {
	segments := strings.Split(path, "/")
	for i, segment := range segments {
		segments[i] = strings.ReplaceAll(url.PathEscape(segment), ":", "%3A")
	}
	return strings.Join(segments, "/")
}
