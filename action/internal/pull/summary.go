package pull

// The job's summary comment starts with lines that readers do not see:
//
//	<!-- canvass -->
//	<!-- job NAME -->
//	<!-- accepted COMMIT -->    only while a maintainer's label covers that commit
//
// They are believed only there, and only in a comment that the job's token wrote.

import (
	"context"
	"strings"
)

// marker is the first line of the markdown format.
const marker = "<!-- canvass -->\n"

func (j *Job) heading() string { return marker + "<!-- job " + j.Name + " -->\n" }

func (j *Job) acceptedHeading(commit string) string {
	return j.heading() + "<!-- accepted " + commit + " -->\n"
}

// summary is the job's comment, which has no id if it is yet to be written.
func (j *Job) summary(r *Request) Comment {
	for _, c := range r.Comments {
		if c.Own && strings.HasPrefix(c.text(), j.heading()) {
			return c
		}
	}
	return Comment{}
}

// WasAccepted reports whether an earlier run has noted that a commit's dismissals are accepted.
func (j *Job) WasAccepted(r *Request, commit string) bool {
	return strings.HasPrefix(j.summary(r).text(), j.acceptedHeading(commit))
}

// Summarize keeps the job's one comment on the whole pull request up to date.
func (j *Job) Summarize(ctx context.Context, r *Request, accepted bool, page string) error {
	body := j.heading()
	if accepted {
		body = j.acceptedHeading(r.Head)
	}
	// The blank line keeps anything in the page from being read as part of the heading.
	return j.Platform.Summarize(ctx, r, j.summary(r).ID, body+"\n"+page)
}
