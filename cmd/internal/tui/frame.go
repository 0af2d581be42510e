package tui

import (
	"slices"
	"strings"
	"time"

	tea "charm.land/bubbletea/v2"
)

const leastWidth, leastHeight = 40, 12

// View draws a frame only if something has changed since the last one.
func (v *viewer) View() tea.View {
	if v.drawn.IsZero() {
		var out strings.Builder
		for i, l := range v.draw() {
			if i > 0 {
				out.WriteByte('\n')
			}
			l.fit(v.width).render(&out, v.background)
		}
		v.frame, v.drawn = out.String(), time.Now()
	}
	return tea.View{Content: v.frame, AltScreen: true}
}

func (v *viewer) draw() []line {
	if v.width < leastWidth || v.height < leastHeight {
		return padded(paragraphs(plain, "The window is too small.", v.width), v.height)
	}
	foot := v.footer.draw(v.width, v.actions())
	foot = foot[max(len(foot)-v.height/2, 0):]
	room := v.height - 1 - len(foot)
	return slices.Concat([]line{v.head()}, padded(v.top().draw(v.width, room), room), foot)
}

// head is the way to this screen, and what must never be overlooked.
func (v *viewer) head() line {
	var badges line
	if s := v.top().subject(); s != nil && s.Demo {
		badges = append(badges, (yellow | reverse | bold).of(" DEMO "))
	}
	if v.frozen {
		badges = append(badges, gap(1), (cyan | reverse).of(" FROZEN · p "))
	}
	var crumbs line
	for _, s := range v.stack[:len(v.stack)-1] {
		crumbs = append(crumbs, faint.inline(s.title()), faint.of(" › "))
	}
	name, here := line{(cyan | bold).of(" canvass  ")}, line{bold.inline(v.top().title())}
	for len(crumbs) > 0 && slices.Concat(name, crumbs, here, badges).width() >= v.width {
		crumbs = crumbs[2:]
	}
	return spread(slices.Concat(name, crumbs, here), badges, v.width)
}
