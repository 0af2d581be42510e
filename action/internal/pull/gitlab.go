package pull

import (
	"context"
	"fmt"
	"iter"
	"net/http"
	"strconv"
	"strings"
	"time"
)

// developer is the lowest access level that can push.
const developer = 30

// GitLab needs an access token with the scope api: a job's own token cannot write notes.
type GitLab struct {
	API, Project, Token string

	self int // the token's user, once it is known
}

type gitlabNote struct {
	ID               int
	Body             string
	System, Resolved bool
	CreatedAt        time.Time `json:"created_at"`
	Position         *struct{}
	Author           struct {
		ID       int
		Username string
	}
}

func (g *GitLab) address(number int, rest string) string {
	return fmt.Sprintf("%s/projects/%s/merge_requests/%d%s", g.API, g.Project, number, rest)
}

func (g *GitLab) get(ctx context.Context, address string, reply any) error {
	_, err := token(g.Token).call(ctx, http.MethodGet, address, nil, reply)
	return err
}

func (g *GitLab) write(ctx context.Context, method string, r *Request, rest string, body object) error {
	_, err := token(g.Token).call(ctx, method, g.address(r.Number, rest), body, nil)
	return err
}

// Read implements [Platform].
func (g *GitLab) Read(ctx context.Context, number int) (*Request, error) {
	if g.self == 0 {
		var user struct{ ID int }
		if err := g.get(ctx, g.API+"/user", &user); err != nil {
			return nil, err
		}
		g.self = user.ID
	}
	var merge struct {
		Updated time.Time `json:"updated_at"`
		Refs    struct {
			Base  string `json:"base_sha"`
			Start string `json:"start_sha"`
			Head  string `json:"head_sha"`
		} `json:"diff_refs"`
	}
	if err := g.get(ctx, g.address(number, ""), &merge); err != nil {
		return nil, err
	}
	r := &Request{Number: number, Updated: merge.Updated, Head: merge.Refs.Head, base: merge.Refs.Base, start: merge.Refs.Start}
	type discussion struct {
		ID    string
		Notes []gitlabNote
	}
	for d, err := range pages[discussion](ctx, token(g.Token), g.address(number, "/discussions?")) {
		if err != nil {
			return nil, err
		}
		switch comments := g.comments(d.Notes); {
		case len(comments) == 0:
		case d.Notes[0].Position == nil:
			r.Comments = append(r.Comments, comments[0])
		default:
			r.Threads = append(r.Threads, Thread{ID: d.ID, Resolved: d.Notes[0].Resolved, Comments: comments})
		}
	}
	return r, nil
}

func (g *GitLab) comments(notes []gitlabNote) (comments []Comment) {
	for _, n := range notes {
		if !n.System {
			author := User{ID: strconv.Itoa(n.Author.ID), Name: n.Author.Username}
			comments = append(comments, Comment{ID: strconv.Itoa(n.ID), Body: n.Body, Author: author, Own: n.Author.ID == g.self, Created: n.CreatedAt})
		}
	}
	return comments
}

// Diff implements [Platform].
func (g *GitLab) Diff(ctx context.Context, number int) (files []File, _ error) {
	type file struct {
		Path    string `json:"new_path"`
		OldPath string `json:"old_path"`
		Patch   string `json:"diff"`
	}
	for f, err := range pages[file](ctx, token(g.Token), g.address(number, "/diffs?")) {
		if err != nil {
			return nil, err
		}
		files = append(files, File(f))
	}
	return files, nil
}

// Merged implements [Platform].
func (g *GitLab) Merged(ctx context.Context) iter.Seq2[Update, error] {
	type merge struct {
		Number int       `json:"iid"`
		At     time.Time `json:"updated_at"`
	}
	return func(yield func(Update, error) bool) {
		address := fmt.Sprintf("%s/projects/%s/merge_requests?state=merged&order_by=updated_at&sort=desc&view=simple&", g.API, g.Project)
		pages[merge](ctx, token(g.Token), address)(func(m merge, err error) bool { return yield(Update(m), err) })
	}
}

// CanPush counts membership of a group above the project too.
func (g *GitLab) CanPush(ctx context.Context, user User) (bool, error) {
	var member struct {
		Level int `json:"access_level"`
	}
	err := g.get(ctx, fmt.Sprintf("%s/projects/%s/members/all/%s", g.API, g.Project, user.ID), &member)
	if refusedWith(err, http.StatusNotFound) {
		return false, nil
	}
	return member.Level >= developer, err
}

// Summarize implements [Platform].
func (g *GitLab) Summarize(ctx context.Context, r *Request, id, body string) error {
	if id == "" {
		return g.write(ctx, http.MethodPost, r, "/notes", object{"body": body})
	}
	return g.write(ctx, http.MethodPut, r, "/notes/"+id, object{"body": body})
}

// Review publishes drafts. If the token is a person's who has drafts of their own,
// it starts the threads one by one, so that those stay private.
func (g *GitLab) Review(ctx context.Context, r *Request, drafts []Draft) error {
	shared, err := g.dropDrafts(ctx, r, drafts[0].job)
	if err != nil {
		return err
	}
	list, text := "/draft_notes", "note"
	if shared {
		list, text = "/discussions", "body"
	}
	for _, d := range drafts {
		position := object{"position_type": "text", "base_sha": r.base, "start_sha": r.start, "head_sha": r.Head, "old_path": d.OldPath, "new_path": d.Path}
		if d.Old != 0 {
			position["old_line"] = d.Old
		}
		if d.New != 0 {
			position["new_line"] = d.New
		}
		if err := g.write(ctx, http.MethodPost, r, list, object{text: d.Body, "position": position}); err != nil {
			return err
		}
	}
	if shared {
		return nil
	}
	return g.write(ctx, http.MethodPost, r, "/draft_notes/bulk_publish", nil)
}

// dropDrafts deletes those that a cancelled run of the job has left, and reports whether there are others.
func (g *GitLab) dropDrafts(ctx context.Context, r *Request, job string) (others bool, _ error) {
	type draft struct {
		ID   int
		Note string
	}
	var left []int
	for d, err := range pages[draft](ctx, token(g.Token), g.address(r.Number, "/draft_notes?")) {
		if err != nil {
			return false, err
		}
		if strings.HasPrefix(d.Note, job) {
			left = append(left, d.ID)
		} else {
			others = true
		}
	}
	for _, id := range left {
		if err := g.write(ctx, http.MethodDelete, r, "/draft_notes/"+strconv.Itoa(id), nil); err != nil {
			return false, err
		}
	}
	return others, nil
}

// Edit implements [Platform].
func (g *GitLab) Edit(ctx context.Context, r *Request, t Thread, body string) error {
	return g.write(ctx, http.MethodPut, r, "/discussions/"+t.ID+"/notes/"+t.Comments[0].ID, object{"body": body})
}

// Resolve needs the role Developer.
func (g *GitLab) Resolve(ctx context.Context, r *Request, t Thread, resolved bool) error {
	return g.write(ctx, http.MethodPut, r, "/discussions/"+t.ID, object{"resolved": resolved})
}

// Suggestion counts from the line that the thread is on, which is the last.
func (*GitLab) Suggestion(lines int) string { return fmt.Sprintf("suggestion:-%d+0", lines-1) }
