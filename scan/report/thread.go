package report

import (
	"regexp"
	"strings"

	"canvass/internal/inert"
)

// MarkdownThread is a finding as the first comment of a review's thread. If the thread is
// on the finding's own lines, language names the code block that a platform commits with a click.
func MarkdownThread(f *Finding, language string) string {
	replacement := f.Replacement()
	if language == "" || !isCommittable(replacement) {
		return Style{}.mdFinding(cause{Finding: f})
	}
	bare := *f
	bare.Suggestion = ""
	return Style{}.mdFinding(cause{Finding: &bare}) + "\n\n```" + language + "\n" + replacement + "\n```"
}

// isCommittable reports whether code can stand in a comment unchanged, and be nothing but
// what a reader sees: it hides no character, ends no block, and is no command of GitLab's.
func isCommittable(code string) bool {
	return code != "" && inert.Text(code) == code && !strings.Contains(code, "```") && !regexp.MustCompile(`(?m)^/\w`).MatchString(code)
}
