package main

import (
	"bufio"
	"context"
	"fmt"
	"os"
	"slices"
	"strings"
	"sync"
	"unicode/utf8"

	"golang.org/x/term"

	"canvass/internal/inert"
	"canvass/runtime/workflow/flow"
	"canvass/scan/report"
)

func isTerminal(file *os.File) bool { return term.IsTerminal(int(file.Fd())) }

func styleOf(file *os.File) report.Style {
	width, _, err := term.GetSize(int(file.Fd()))
	if err != nil {
		return report.Style{}
	}
	return report.Style{Width: width, Color: os.Getenv("NO_COLOR") == "" && os.Getenv("TERM") != "dumb"}
}

// tell writes a line for the user that is no part of the result.
func tell(format string, args ...any) {
	fmt.Fprintln(os.Stderr, "canvass:", inert.Line(fmt.Sprintf(format, args...)))
}

// say writes a line of the result.
func say(format string, args ...any) {
	fmt.Println(inert.Line(fmt.Sprintf(format, args...)))
}

// table writes rows in columns. A tabwriter would take most of the time of a long listing.
func table(rows [][]string) error {
	var widths []int
	for _, row := range rows {
		widths = append(widths, make([]int, max(0, len(row)-len(widths)))...)
		for i, cell := range row {
			row[i] = strings.ReplaceAll(inert.Line(cell), "\t", " ")
			if i < len(row)-1 {
				widths[i] = max(widths[i], utf8.RuneCountInString(row[i])+2)
			}
		}
	}
	out, blank := bufio.NewWriterSize(os.Stdout, 64<<10), strings.Repeat(" ", slices.Max(append(widths, 0)))
	for _, row := range rows {
		for i, cell := range row {
			_, _ = out.WriteString(cell) // Flush has any error
			if i < len(row)-1 {
				_, _ = out.WriteString(blank[:widths[i]-utf8.RuneCountInString(cell)])
			}
		}
		_ = out.WriteByte('\n')
	}
	return out.Flush()
}

func printJSON(value any) error { return inert.WriteJSON(os.Stdout, value) }

// confirm asks a question whose default answer is no.
func confirm(ctx context.Context, question string) bool {
	answer, _ := readLine(ctx, question+" [y/N]", false)
	return strings.EqualFold(answer, "y") || strings.EqualFold(answer, "yes")
}

func canAsk() bool { return isTerminal(os.Stdin) && isTerminal(os.Stderr) }

// drawsInPlace reports whether a line of progress can be drawn over.
func drawsInPlace() bool { return styleOf(os.Stderr).Width > 0 && os.Getenv("TERM") != "dumb" }

// keyboard is standard input. A read from it can be given up, which one from the file cannot.
var keyboard = sync.OnceValue(func() <-chan rune {
	keys := make(chan rune)
	go func() {
		defer close(keys)
		for input := bufio.NewReader(os.Stdin); ; {
			key, _, err := input.ReadRune()
			if err != nil {
				return
			}
			keys <- key
		}
	}()
	return keys
})

// readLine is not ok if the input or the context ends first. What was typed of it is then dropped.
func readLine(ctx context.Context, prompt string, hide bool) (words string, ok bool) {
	const interrupt, endOfInput, backspace, del, byteOrderMark = 3, 4, 8, 127, '\uFEFF'
	raw, echoed := hide && isTerminal(os.Stdin), false
	defer func() {
		if !echoed {
			fmt.Fprintln(os.Stderr)
		}
	}()
	if raw {
		before, err := term.MakeRaw(int(os.Stdin.Fd()))
		if err != nil {
			return "", false
		}
		defer func() { _ = term.Restore(int(os.Stdin.Fd()), before) }()
	}
	fmt.Fprint(os.Stderr, inert.Line(prompt), " ") // only now that nothing is echoed
	var typed []byte
	for {
		select {
		case <-ctx.Done():
			return "", false
		case key, more := <-keyboard():
			switch {
			case !more || raw && (key == interrupt || key == endOfInput):
				return strings.TrimSpace(string(typed)), !more && len(typed) > 0
			case key == '\n' || raw && key == '\r':
				echoed = !raw && isTerminal(os.Stdin)
				return strings.TrimSpace(string(typed)), true
			case raw && (key == backspace || key == del):
				_, size := utf8.DecodeLastRune(typed)
				typed = typed[:len(typed)-size]
			case key != byteOrderMark && len(typed) <= 2*flow.MaxWordsBytes: // the flow refuses one that long
				typed = utf8.AppendRune(typed, key)
			}
		}
	}
}
