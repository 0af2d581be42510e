package main

import (
	"bufio"
	"context"
	"fmt"
	"os"
	"slices"
	"strings"
	"unicode/utf8"

	"golang.org/x/term"

	"canvass/internal/inert"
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
	fmt.Fprint(os.Stderr, question, " [y/N] ")
	answer := make(chan string, 1)
	go func() {
		line, _ := bufio.NewReader(os.Stdin).ReadString('\n')
		answer <- strings.ToLower(strings.TrimSpace(line))
	}()
	select {
	case line := <-answer:
		return slices.Contains([]string{"y", "yes"}, line)
	case <-ctx.Done():
		return false
	}
}

func canAsk() bool { return isTerminal(os.Stdin) && isTerminal(os.Stderr) }

// drawsInPlace reports whether a line of progress can be drawn over.
func drawsInPlace() bool { return styleOf(os.Stderr).Width > 0 && os.Getenv("TERM") != "dumb" }
