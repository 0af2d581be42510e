package pull

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"
	"unicode"

	"canvass/internal/yamlfile"
	"canvass/scan"
	"canvass/scan/dismissal"
	"canvass/scan/finding"
	"canvass/scan/report"
)

const (
	command = "/canvass dismiss"
	howTo   = "Someone who can push may dismiss this by replying `" + command + " REASON`."
)

// parseReply reads `/canvass dismiss [KIND:] REASON`. The command must open the reply,
// so that one which quotes it does not give it.
func parseReply(text string) (kind report.DismissalKind, reason string, ok bool) {
	text = strings.TrimSpace(text)
	if len(text) < len(command) || !strings.EqualFold(text[:len(command)], command) {
		return "", "", false
	}
	rest := text[len(command):]
	reason = strings.TrimLeftFunc(rest, func(r rune) bool { return unicode.IsSpace(r) || r == ':' })
	if rest != "" && reason == rest {
		return "", "", false
	}
	if word, after, found := strings.Cut(reason, ":"); found && kind.UnmarshalText([]byte(word)) == nil {
		reason = after
	} else {
		kind = ""
	}
	return kind, finding.Prose(strings.Join(strings.Fields(reason), " "), finding.MaxProseBytes/4), true
}

// replies is what the replies to a thread come to.
type replies struct {
	grants  []dismissal.Grant // the newest first
	refused string            // why the last command does not count, if it does not
}

// each lists one grant for each finding that the replies dismiss.
func (r replies) each() (grants []dismissal.Grant) {
	for _, grant := range r.grants {
		grants = append(grants, grant.Each()...)
	}
	return grants
}

// weigh also notes in the thread's record which replies count.
func (j *Job) weigh(ctx context.Context, t *thread) (result replies, _ error) {
	for _, reply := range t.Comments[1:] {
		kind, reason, ok := parseReply(reply.Body)
		if !ok {
			continue
		}
		if !slices.Contains(t.Counted, reply.ID) {
			if can, err := j.CanPush(ctx, reply.Author); err != nil {
				return result, err
			} else if !can {
				result.refused = "The last reply does not dismiss this, since its author cannot push here."
				continue
			}
			t.Counted = append(t.Counted, reply.ID)
		}
		switch at := slices.IndexFunc(t.Shown, func(s showing) bool { return s.prompted(reply) }); {
		case reason == "":
			result.refused = "The last reply does not dismiss this, since it gives no reason."
		case at < 0:
			result.refused = "The last reply does not dismiss this, since it was begun before the code changed."
		default:
			grant := t.Shown[at].Grant
			grant.Kind, grant.Reason, grant.Author, grant.Date = kind, reason, reply.Author.Name, yamlfile.Date(reply.Created.UTC().Format(time.DateOnly))
			result.grants, result.refused = slices.Insert(result.grants, 0, grant), ""
		}
	}
	return result, nil
}

// CanPush asks the platform once about each user.
func (j *Job) CanPush(ctx context.Context, user User) (bool, error) {
	if can, known := j.pushers[user]; known || user.ID == "" {
		return can, nil
	}
	can, err := j.Platform.CanPush(ctx, user)
	if err != nil {
		return false, fmt.Errorf("the permission of %s could not be read: %w", user.Name, err)
	}
	if j.pushers == nil {
		j.pushers = map[User]bool{}
	}
	j.pushers[user] = can
	return can, nil
}

// Gather returns what a scan must know of the pull request, if there is one, and of all that were merged.
func (j *Job) Gather(ctx context.Context, r *Request) scan.Pulls {
	var grants []dismissal.Grant
	if r != nil {
		for _, t := range j.threads(r) {
			replied, err := j.weigh(ctx, t)
			if err != nil {
				j.Warn("A reply was passed over: " + err.Error())
			}
			grants = append(grants, replied.each()...)
		}
	}
	pulls := j.merged(ctx)
	pulls.Grants = append(grants, pulls.Grants...)
	return pulls
}
