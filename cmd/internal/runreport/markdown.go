package runreport

import (
	"strconv"
	"strings"

	"canvass/scan/report"
)

// markdown writes blocks so that they are inert wherever Markdown is shown, a forge's comments included.
func markdown(blocks []Node) string {
	written := make([]string, len(blocks))
	for i, block := range blocks {
		written[i] = markdownBlock(block)
	}
	return strings.Join(written, "\n\n")
}

func markdownBlock(n Node) string {
	switch n.Tag {
	case Title, Section, Heading, Minor:
		return strings.Repeat("#", int(n.Tag[1]-'0')) + " " + markdownLine(n)
	case Quotation:
		return indent("> ", "> ", markdown(n.Children))
	case Bullets, Numbers:
		items := make([]string, len(n.Children))
		for i, item := range n.Children {
			marker := "- "
			if n.Tag == Numbers {
				marker = strconv.Itoa(n.Skip+i+1) + ". "
			}
			items[i] = indent(marker, strings.Repeat(" ", len(marker)), markdown(item.Children))
		}
		return strings.Join(items, "\n")
	case Rule:
		return "___"
	case Listing:
		return report.MarkdownCode(n.Text)
	case Table:
		return markdownTable(n.Children)
	}
	return markdownLine(n)
}

func indent(first, rest, text string) string {
	return first + strings.ReplaceAll(text, "\n", "\n"+rest)
}

func markdownTable(rows []Node) string {
	// A bar ends a cell even inside a code span, which would let the rest of that span out.
	bars := strings.NewReplacer(`\|`, `\|`, `|`, `\|`)
	var lines []string
	for i, row := range rows {
		line := "|"
		for _, cell := range row.Children {
			line += " " + bars.Replace(markdownLine(cell)) + " |"
		}
		lines = append(lines, line)
		if i == 0 {
			lines = append(lines, "|"+strings.Repeat("---|", len(row.Children)))
		}
	}
	return strings.Join(lines, "\n")
}

// markdownLine escapes neighbouring text and code as one, since pieces that are each inert
// could still join into an address or a mention.
func markdownLine(n Node) string {
	var line, pending strings.Builder
	flush := func() {
		text := pending.String()
		escaped := report.MarkdownLine(text)
		if strings.TrimLeft(text, " \n") != text && line.Len() > 0 {
			escaped = " " + escaped
		}
		if strings.TrimRight(text, " \n") != text {
			escaped += " "
		}
		line.WriteString(escaped)
		pending.Reset()
	}
	pending.WriteString(n.Text)
	for _, child := range n.Children {
		switch child.Tag {
		case Emphasis, Strong:
			if inner := markdownLine(child); inner != "" {
				flush()
				mark := map[Tag]string{Emphasis: "*", Strong: "**"}[child.Tag]
				line.WriteString(mark + inner + mark)
			}
		case Code:
			pending.WriteString("`" + child.Text + "`")
		default:
			pending.WriteString(child.Text)
		}
	}
	flush()
	return strings.TrimSpace(line.String())
}
