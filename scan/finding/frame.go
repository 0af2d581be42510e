package finding

import (
	"slices"
	"strings"

	"canvass/runtime/source"
	"canvass/scan/report"
	"canvass/scan/site"
	"canvass/secret"
	"canvass/selectq"
)

const (
	frameContext  = 2
	maxFrameLines = 12
	maxFrameBytes = 240
)

// Publish returns the findings as a report has them: with the code around each,
// and GitHub's fingerprint of its line.
func Publish(tree *source.Tree, findings []*Finding) []report.Finding {
	for path, inFile := range ByFile(WithFolded(findings)) {
		if doc, err := tree.Doc(path); err == nil { // a deleted file has no code to show
			frame(tree, doc, inFile)
		}
	}
	published := make([]report.Finding, len(findings))
	for i, f := range findings {
		published[i] = f.published()
		for _, folded := range slices.CompactFunc(slices.SortedFunc(slices.Values(f.Folded), ByPlace), same) {
			part := folded.published()
			part.New, part.DuplicateOf = f.New, f.ID
			published[i].SameCause = append(published[i].SameCause, part)
		}
	}
	return published
}

func (f *Finding) published() report.Finding {
	published := f.Finding
	for _, way := range slices.SortedFunc(slices.Values(f.Ways), func(a, b Way) int { return site.ByPlace(a.Site, b.Site) }) {
		published.WaysIn = append(published.WaysIn, report.WayIn{Path: way.Path, Line: way.Line, Within: way.Name, New: way.New})
	}
	return published
}

func frame(tree *source.Tree, doc *source.Doc, findings []*Finding) {
	lines := make([]int, len(findings))
	for i, f := range findings {
		lines[i] = f.Line
		f.Frame = report.Frame{Line: max(1, f.Line-frameContext)}
		for line := f.Frame.Line; line <= min(doc.Lines(), f.EndLine+frameContext, f.Frame.Line+maxFrameLines); line++ {
			at := 0
			if line == f.Line {
				at = f.Column
			}
			f.Frame.Lines = append(f.Frame.Lines, strings.Clone(source.Excerpt(doc.Text(line, line), at, maxFrameBytes)))
		}
	}
	// GitHub hashes the file as it was saved. It is masked all the same, since
	// a short secret could be worked out from its hash.
	if saved, err := tree.Read(doc.Path); err == nil {
		text, _ := selectq.Decode(saved)
		for i, hash := range report.LineHashes(secret.Mask(string(text)), lines) {
			findings[i].LineHash = hash
		}
	}
}
