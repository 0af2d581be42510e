package pull

import (
	"cmp"
	"context"
	"fmt"
	"iter"
	"net/http"
	"net/url"
	"strings"
	"time"
)

// GitHub reads through GraphQL, since REST can neither tell an installation's token
// who it is, nor resolve a thread. It reviews through REST, which checks the lines.
type GitHub struct{ REST, GraphQL, Repo, Token string }

const (
	nextPage     = `pageInfo { hasNextPage endCursor }`
	commentsPage = `{ nodes { id body createdAt viewerDidAuthor author { __typename login } } ` + nextPage + ` }`

	readPull = `query($owner: String!, $name: String!, $number: Int!, $comments: String, $threads: String) {
  repository(owner: $owner, name: $name) { pullRequest(number: $number) {
    id headRefOid updatedAt labels(first: 100) { nodes { name } }
    comments(first: 100, after: $comments) ` + commentsPage + `
    reviewThreads(first: 100, after: $threads) { nodes { id isResolved comments(first: 100) ` + commentsPage + ` } ` + nextPage + ` }
  } }
}`
	readReplies = `query($id: ID!, $after: String) {
  node(id: $id) { ... on PullRequestReviewThread { comments(first: 100, after: $after) ` + commentsPage + ` } }
}`
	readMerged = `query($owner: String!, $name: String!, $after: String) {
  repository(owner: $owner, name: $name) {
    pullRequests(states: MERGED, orderBy: {field: UPDATED_AT, direction: DESC}, first: 100, after: $after) { nodes { number updatedAt } ` + nextPage + ` }
  }
}`

	addComment      = `mutation($id: ID!, $body: String!) { addComment(input: {subjectId: $id, body: $body}) { clientMutationId } }`
	editComment     = `mutation($id: ID!, $body: String!) { updateIssueComment(input: {id: $id, body: $body}) { clientMutationId } }`
	editThread      = `mutation($id: ID!, $body: String!) { updatePullRequestReviewComment(input: {pullRequestReviewCommentId: $id, body: $body}) { clientMutationId } }`
	resolveThread   = `mutation($id: ID!) { resolveReviewThread(input: {threadId: $id}) { clientMutationId } }`
	unresolveThread = `mutation($id: ID!) { unresolveReviewThread(input: {threadId: $id}) { clientMutationId } }`
)

type connection[T any] struct {
	Nodes    []T
	PageInfo struct {
		HasNextPage bool
		EndCursor   *string
	}
}

type githubComment struct {
	ID, Body        string
	CreatedAt       time.Time
	ViewerDidAuthor bool
	Author          struct {
		Type  string `json:"__typename"`
		Login string
	}
}

type githubThread struct {
	ID         string
	IsResolved bool
	Comments   connection[githubComment]
}

func appendComments(comments []Comment, page connection[githubComment]) []Comment {
	for _, c := range page.Nodes {
		author := User{Name: c.Author.Login}
		if c.Author.Type == "User" { // an app's login may be a person's too
			author.ID = c.Author.Login
		}
		comments = append(comments, Comment{ID: c.ID, Body: c.Body, Author: author, Own: c.ViewerDidAuthor, Created: c.CreatedAt})
	}
	return comments
}

func (g GitHub) query(ctx context.Context, query string, variables object, data any) error {
	_, err := token(g.Token).call(ctx, http.MethodPost, g.GraphQL, object{"query": query, "variables": variables}, &struct{ Data any }{data})
	return err
}

func (g GitHub) inRepo() object {
	owner, name, _ := strings.Cut(g.Repo, "/")
	return object{"owner": owner, "name": name}
}

// Read implements [Platform].
func (g GitHub) Read(ctx context.Context, number int) (*Request, error) {
	r, variables := &Request{Number: number}, g.inRepo()
	variables["number"] = number
	var afterComment, afterThread *string
	for more := true; more; {
		var data struct {
			Repository struct {
				PullRequest struct {
					ID, HeadRefOid string
					UpdatedAt      time.Time
					Labels         connection[struct{ Name string }]
					Comments       connection[githubComment]
					ReviewThreads  connection[githubThread]
				}
			}
		}
		variables["comments"], variables["threads"] = afterComment, afterThread
		if err := g.query(ctx, readPull, variables, &data); err != nil {
			return nil, err
		}
		page := data.Repository.PullRequest
		r.id, r.Head, r.Updated = page.ID, page.HeadRefOid, page.UpdatedAt
		r.Labels, r.Comments = nil, appendComments(r.Comments, page.Comments)
		for _, label := range page.Labels.Nodes {
			r.Labels = append(r.Labels, label.Name)
		}
		for _, node := range page.ReviewThreads.Nodes {
			if t, err := g.thread(ctx, node); err != nil {
				return nil, err
			} else if len(t.Comments) > 0 {
				r.Threads = append(r.Threads, t)
			}
		}
		comments, threads := page.Comments.PageInfo, page.ReviewThreads.PageInfo
		afterComment, afterThread = cmp.Or(comments.EndCursor, afterComment), cmp.Or(threads.EndCursor, afterThread) // an empty page has none
		more = comments.HasNextPage || threads.HasNextPage
	}
	return r, nil
}

func (g GitHub) thread(ctx context.Context, node githubThread) (Thread, error) {
	t := Thread{ID: node.ID, Resolved: node.IsResolved, Comments: appendComments(nil, node.Comments)}
	for page := node.Comments.PageInfo; page.HasNextPage; {
		var data struct{ Node githubThread }
		if err := g.query(ctx, readReplies, object{"id": t.ID, "after": page.EndCursor}, &data); err != nil {
			return t, err
		}
		t.Comments, page = appendComments(t.Comments, data.Node.Comments), data.Node.Comments.PageInfo
	}
	return t, nil
}

// Diff implements [Platform].
func (g GitHub) Diff(ctx context.Context, number int) (files []File, _ error) {
	type file struct {
		Filename, Patch string
		Previous        string `json:"previous_filename"`
	}
	for f, err := range pages[file](ctx, token(g.Token), fmt.Sprintf("%s/repos/%s/pulls/%d/files?", g.REST, g.Repo, number)) {
		if err != nil {
			return nil, err
		}
		files = append(files, File{Path: f.Filename, OldPath: cmp.Or(f.Previous, f.Filename), Patch: f.Patch})
	}
	return files, nil
}

// Merged implements [Platform].
func (g GitHub) Merged(ctx context.Context) iter.Seq2[Update, error] {
	return func(yield func(Update, error) bool) {
		for variables, more := g.inRepo(), true; more; {
			var data struct {
				Repository struct {
					PullRequests connection[struct {
						Number    int
						UpdatedAt time.Time
					}]
				}
			}
			if err := g.query(ctx, readMerged, variables, &data); err != nil {
				yield(Update{}, err)
				return
			}
			page := data.Repository.PullRequests
			for _, node := range page.Nodes {
				if !yield(Update{node.Number, node.UpdatedAt}, nil) {
					return
				}
			}
			variables["after"], more = page.PageInfo.EndCursor, page.PageInfo.HasNextPage
		}
	}
}

// CanPush is true of the roles write, maintain and admin. GitHub gives maintain
// as "write", and triage as "read".
func (g GitHub) CanPush(ctx context.Context, user User) (bool, error) {
	var reply struct{ Permission string }
	_, err := token(g.Token).call(ctx, http.MethodGet, fmt.Sprintf("%s/repos/%s/collaborators/%s/permission", g.REST, g.Repo, url.PathEscape(user.ID)), nil, &reply)
	if refusedWith(err, http.StatusNotFound) {
		return false, nil
	}
	return reply.Permission == "admin" || reply.Permission == "write", err
}

// Summarize implements [Platform].
func (g GitHub) Summarize(ctx context.Context, r *Request, id, body string) error {
	if id == "" {
		return g.query(ctx, addComment, object{"id": r.id, "body": body}, nil)
	}
	return g.query(ctx, editComment, object{"id": id, "body": body}, nil)
}

// Review implements [Platform].
func (g GitHub) Review(ctx context.Context, r *Request, drafts []Draft) error {
	var comments []object
	for _, d := range drafts {
		comment := object{"path": d.Path, "body": d.Body, "side": "RIGHT", "line": d.New}
		if d.New == 0 {
			comment["side"], comment["line"] = "LEFT", d.Old
		} else if d.Lines > 1 {
			comment["start_side"], comment["start_line"] = "RIGHT", d.New-d.Lines+1
		}
		comments = append(comments, comment)
	}
	review := object{"commit_id": r.Head, "event": "COMMENT", "body": "canvass has reviewed this change.", "comments": comments}
	_, err := token(g.Token).call(ctx, http.MethodPost, fmt.Sprintf("%s/repos/%s/pulls/%d/reviews", g.REST, g.Repo, r.Number), review, nil)
	return err
}

// Edit implements [Platform].
func (g GitHub) Edit(ctx context.Context, _ *Request, t Thread, body string) error {
	return g.query(ctx, editThread, object{"id": t.Comments[0].ID, "body": body}, nil)
}

// Resolve needs `contents: write`.
func (g GitHub) Resolve(ctx context.Context, _ *Request, t Thread, resolved bool) error {
	if resolved {
		return g.query(ctx, resolveThread, object{"id": t.ID}, nil)
	}
	return g.query(ctx, unresolveThread, object{"id": t.ID}, nil)
}

// Suggestion replaces the lines that the thread is on.
func (GitHub) Suggestion(int) string { return "suggestion" }
