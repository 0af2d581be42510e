package runreport

import (
	_ "embed" // the page's style
	"fmt"
	"html"
	"strings"

	"canvass/internal/inert"
	"canvass/scan/report"
)

//go:embed page.css
var pageStyle string

const pageHead = `<!DOCTYPE html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="%s">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>canvass · %s</title>
<style>%s</style>
</head>
<body>
<nav><b>canvass</b></nav>
<main>
`

// page is one document that runs no script and loads nothing. The first block is its title.
func page(blocks []Node) string {
	var out strings.Builder
	style, policy := report.PageStyle(pageStyle)
	fmt.Fprintf(&out, pageHead, policy, html.EscapeString(inert.Line(blocks[0].Text)), style)
	for _, block := range blocks {
		writeHTML(&out, block)
		out.WriteByte('\n')
	}
	return out.String() + "</main>\n</body>\n</html>"
}

func writeHTML(out *strings.Builder, n Node) {
	if n.Skip != 0 {
		fmt.Fprintf(out, `<%s start="%d">`, n.Tag, n.Skip+1)
	} else if n.Tag != "" {
		fmt.Fprintf(out, "<%s>", n.Tag)
	}
	out.WriteString(html.EscapeString(inert.Text(n.Text)))
	for _, child := range n.Children {
		writeHTML(out, child)
	}
	if n.Tag != "" && n.Tag != Rule {
		fmt.Fprintf(out, "</%s>", n.Tag)
	}
}
