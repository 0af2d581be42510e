// Package pull keeps a pull request in step with its scans: a summary, a thread for
// each new finding, and the dismissals that people give by replying to one.
//
// The platform holds all the state, in comments that the job's own token wrote.
// Whatever fails here is a warning: it can cost a comment or leave a finding open,
// and never lets one pass.
package pull

import (
	"context"
	"fmt"
	"iter"
	"regexp"
	"strings"
	"time"
)

// Platform is GitHub or GitLab, as one token sees one repository.
type Platform interface {
	Read(ctx context.Context, number int) (*Request, error)
	Diff(ctx context.Context, number int) ([]File, error)

	// Merged lists the merged pull requests, the last updated first.
	Merged(ctx context.Context) iter.Seq2[Update, error]
	CanPush(ctx context.Context, user User) (bool, error)

	// Summarize rewrites a comment on the whole request, or with no id adds one.
	Summarize(ctx context.Context, r *Request, id, body string) error

	// Review starts threads, with one notification for all.
	Review(ctx context.Context, r *Request, drafts []Draft) error
	Edit(ctx context.Context, r *Request, t Thread, body string) error
	Resolve(ctx context.Context, r *Request, t Thread, resolved bool) error

	// Suggestion is the language of a code block that replaces so many lines.
	Suggestion(lines int) string
}

// Request is a pull request as it is now, which may be later than the job's event.
type Request struct {
	Number   int
	Head     string
	Updated  time.Time // by a push, among other things
	Labels   []string  // on GitHub
	Comments []Comment // on the whole request
	Threads  []Thread

	id          string // on GitHub
	base, start string // of the diff, on GitLab
}

// Thread is a comment on a line, and the replies to it.
type Thread struct {
	ID       string
	Resolved bool
	Comments []Comment // never empty
}

// Comment is one person's or program's text.
type Comment struct {
	ID, Body string
	Author   User
	Own      bool // the job's token wrote it
	Created  time.Time
}

// User is an account. One that is no person's, or is deleted, may have no ID.
type User struct{ ID, Name string }

// Update says when a pull request last changed.
type Update struct {
	Number int
	At     time.Time
}

// File is one file of a pull request's diff. A binary or very large one has no Patch.
type File struct{ Path, OldPath, Patch string }

// Draft is a thread that is yet to be started.
type Draft struct {
	Place
	Body string
	job  string // what Body starts with, as do all the threads of its job
}

// Job is one run of a CI job.
type Job struct {
	Platform Platform
	Name     string // keeps its comments apart from those of another job
	Number   int    // of the pull request, or 0 on a branch
	Head     string // the pull request's commit under review; with "", nothing is written
	Cache    string // the folder that is kept between runs
	Warn     func(message string)

	pushers       map[User]bool
	cannotResolve bool
}

// CheckName refuses a job's name that could not stand in a marker or a path.
func CheckName(name string) error {
	if !regexp.MustCompile(`^[\w.-]+$`).MatchString(name) {
		return fmt.Errorf("a job's name may hold only letters, digits, dots and dashes, not %q", name)
	}
	return nil
}

// Read returns the job's pull request, or nil if there is none or it cannot be read.
func (j *Job) Read(ctx context.Context) *Request {
	if j.Number == 0 {
		return nil
	}
	r, err := j.Platform.Read(ctx, j.Number)
	if err != nil {
		j.Warn("The pull request could not be read, so it gets no comments, and its label and replies are passed over: " + err.Error())
		return nil
	}
	return r
}

// text is a comment's body with the line ends of a file: one that was edited on the web has CRLF.
func (c Comment) text() string {
	return strings.TrimSpace(strings.ReplaceAll(c.Body, "\r\n", "\n")) + "\n"
}
