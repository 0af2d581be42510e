package report

import (
	"fmt"
	"io"
	"math"
	"strings"

	"canvass/internal/words"
)

// markdownMarker opens the comment, so that a job can find and update its own.
const markdownMarker = "<!-- canvass -->"

// GitHub refuses a comment of over 65,536 characters. Each part has its own
// room, in bytes, so that no part can crowd out another and the sum fits.
const (
	roomComment  = 64_000 // the changed files that were not reviewed get what the rest leaves
	roomFindings = 24_000 // in full
	roomBrief    = 8_000  // the findings after those
	roomChains   = 4_000
	roomList     = 2_000 // each of seven asides, three lists of places and the notices

	roomProse = 1_500
	roomTitle = 300
	roomPlace = 300
	roomName  = 80

	maxFencedLines = 16
	maxFencedLine  = 200
)

// room is the space that a part gets: the usual, or in full all that it needs.
func (s Style) room(usual int) int {
	if s.Full {
		return math.MaxInt
	}
	return usual
}

// writeMarkdown writes a pull-request comment, with the outcome first, or in full a file that leaves nothing out.
func writeMarkdown(w io.Writer, r *Report, s Style) error {
	outcome := headlineOf(r)
	blocks := []string{markdownMarker, "### canvass · " + outcome.Text, outcome.SoFar, changesText(r)}
	if !r.Complete {
		blocks = append(blocks, "> [!WARNING]\n> **This scan is incomplete, so it cannot show that the code is clean.**\n> "+mdLine(remedy(r), roomTitle))
	}
	blocks = append(blocks,
		bullets(r.Notices, s.room(roomList), "note", func(notice string) string { return mdLine(notice, 2*roomTitle) }),
		mdText(r.Summary, s.room(roomProse)))

	causes, past := byCause(leading(r)), hasPast(r)
	for i := range causes {
		causes[i].News = news(causes[i].Finding, past)
	}
	full, rest := within(causes, s.room(roomFindings), s.mdFinding)
	blocks = append(blocks, full...)
	if len(rest) > 0 {
		blocks = append(blocks, "#### More findings", bullets(rest, roomBrief, "finding", func(c cause) string { return join(" · ", c.News, mdBrief(c.Finding)) }))
	}

	chains, moreChains := within(attacks(r), s.room(roomChains), s.mdChain)
	blocks = append(append(blocks, chains...), mdMore(len(moreChains), "chain"))

	for _, a := range asides(r) {
		blocks = append(blocks, details(a.Title+" · "+words.Count(len(a.Findings), "finding"), a.Urgent, bullets(a.Findings, s.room(roomList), "finding", mdBrief)))
	}
	for _, g := range gaps(r.Coverage) {
		blocks = append(blocks, s.mdPlaces(g))
	}
	head, foot := join("\n\n", blocks...), join("\n\n",
		details("Blind spots · share of code inside sites", false, mdCharts(r.Coverage)),
		mdLine(noRuleText(r.Coverage), roomTitle),
		"---",
		mdFacts(r))
	_, err := io.WriteString(w, join("\n\n", head, mdChangedNotReviewed(r.Coverage.ChangedNotReviewed, s.room(roomComment-len(head)-len(foot))), foot)+"\n")
	return err
}

// within renders items until the room is used up, and returns the rest.
func within[T any](items []T, room int, render func(T) string) (blocks []string, rest []T) {
	for i, item := range items {
		block := render(item)
		if room -= len(block) + len("\n\n"); room < 0 {
			return blocks, items[i:]
		}
		blocks = append(blocks, block)
	}
	return blocks, nil
}

func bullets[T any](items []T, room int, noun string, render func(T) string) string {
	lines, rest := within(items, room, func(item T) string { return "- " + render(item) })
	return join("\n\n", strings.Join(lines, "\n"), mdMore(len(rest), noun))
}

func numbered[T any](steps []T, room int, render func(T) string) string {
	number := 0
	lines, rest := within(steps, room, func(step T) string {
		number++
		return fmt.Sprintf("%d. %s", number, render(step))
	})
	return join("\n\n", strings.Join(lines, "\n"), mdMore(len(rest), "step"))
}

func mdMore(n int, noun string) string {
	if n == 0 {
		return ""
	}
	return "There is no room here for " + words.Count(n, "more "+noun) + "; `--format html` has them all."
}

// details folds a body under a title, which must be canvass's own words.
func details(title string, open bool, body string) string {
	if body == "" {
		return ""
	}
	tag := "<details>"
	if open {
		tag = "<details open>"
	}
	return tag + "<summary>" + title + "</summary>\n\n" + body + "\n\n</details>"
}

func (s Style) mdFinding(c cause) string {
	blocks := []string{
		"#### " + mdLine(capital(string(c.Severity)), roomName) + prefixed(" · ", c.News) + " · " + mdLine(c.Title, roomTitle),
		join(" · ", mdCode(location(c.Path, c.Line), roomPlace)+prefixed(" in ", mdCode(c.Within, roomName)), mdCode(c.Rule, roomName), c.Weakness(), mdCode(c.ID, roomName)),
		s.mdFrame(codeFrame(c.Finding)),
		mdText(detail(c.Finding), s.room(roomProse)),
		prefixed("**Trace:**\n\n", numbered(c.Trace, s.room(2*roomProse), mdStep)),
		prefixed("**Ways in:**\n\n", s.mdWaysIn(c.NotableWaysIn())),
		prefixed("**Suggested fix:**\n\n", s.mdFrame(suggestedDiff(c.Finding))),
	}
	notes, rest := within(remarks(c), s.room(3*roomProse), func(remark fact) string {
		return "**" + remark.Label + ":** " + mdLine(remark.Text, s.room(roomProse))
	})
	return join("\n\n", append(append(blocks, notes...), mdMore(len(rest), "duplicate"))...)
}

func mdStep(s Step) string {
	return join(" · ", mdCode(location(s.Path, s.Line), roomPlace), mdCode(s.code(), roomPlace)) + prefixed("\\\n   ", mdLine(s.Note, roomTitle))
}

func (s Style) mdWaysIn(ways []WayIn) string {
	return bullets(ways, s.room(roomProse), "site", func(way WayIn) string {
		text := mdCode(location(way.Path, way.Line), roomPlace) + prefixed(" in ", mdCode(way.Within, roomName))
		if way.New {
			text += " **(new)**"
		}
		return text
	})
}

// mdFrame is a diff block, whose marks colour the quoted and the suggested lines.
func (s Style) mdFrame(frame []codeLine) string {
	shown, rest := first(frame, s.room(maxFencedLines))
	var lines []string
	for _, line := range shown {
		marker := strings.Replace(line.marker(), ">", "!", 1)
		if width := gutterWidth(shown); width > 0 {
			marker += fmt.Sprintf(" %*s │", width, line.Number)
		}
		lines = append(lines, strings.TrimRight(marker+" "+clip(line.Code, s.room(maxFencedLine)), " "))
	}
	if rest > 0 {
		lines = append(lines, "  … "+words.Count(rest, "more line"))
	}
	return fence("diff", lines)
}

func mdBrief(f *Finding) string {
	text := join(" · ",
		"**"+mdLine(string(f.Severity), roomName)+"**",
		mdLine(f.Title, roomTitle),
		mdCode(location(f.Path, f.Line), roomPlace),
		mdCode(f.ID, roomName),
	)
	for _, excuse := range excuses(f) {
		text += prefixed("\\\n  ", mdLine(excuse, roomTitle))
	}
	return text
}

func (s Style) mdChain(c attack) string {
	list := numbered(c.Steps, s.room(roomProse), func(f *Finding) string {
		return join(" · ", mdCode(location(f.Path, f.Line), roomPlace), mdLine(f.Title, roomTitle))
	})
	return join("\n\n",
		"#### "+mdLine(capital(string(c.Severity)), roomName)+" chain · "+mdLine(c.Title, roomTitle),
		list,
		mdText(c.Detail, s.room(roomProse)))
}

func (s Style) mdPlaces(g gap) string {
	return details(g.Title+" · "+g.count(), true, bullets(g.Groups(), s.room(roomList), "reason", func(group reasonGroup) string {
		return "**" + words.Count(len(group.Places), g.Noun) + ":** " + mdLine(group.Reason, roomTitle) + " · " + mdCode(group.examples(), roomPlace)
	}))
}

func mdCharts(c Coverage) string {
	var lines []string
	for i, rows := range charts(c) {
		if i > 0 {
			lines = append(lines, "")
		}
		for _, row := range rows {
			lines = append(lines, " "+row.name+"  "+row.inside+row.outside+" "+row.percent+" "+row.note)
		}
	}
	return fence("text", lines)
}

func mdFacts(r *Report) string {
	var lines, commands []string
	for _, f := range facts(r) {
		lines = append(lines, "- **"+f.Label+":** "+mdLine(f.Text, roomTitle))
	}
	// A comment is read on other machines, where no command knows the finding's id.
	if len(r.Findings) > 0 && !r.Gate.NoComments {
		commands = append(commands, "a comment `canvass:ignore RULE REASON` on a finding's line to let it stand")
	}
	if len(pendingDismissals(r)) > 0 {
		commands = append(commands, "`"+approveStep.Command+"` to "+approveStep.Purpose)
	}
	return join("\n", append(lines, prefixed("- **Next:** ", strings.Join(commands, "; ")))...)
}
