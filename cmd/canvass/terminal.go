package main

import (
	"bufio"
	"cmp"
	"context"
	"fmt"
	"os"
	"slices"
	"strings"
	"text/tabwriter"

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

// table writes rows in columns.
func table(rows [][]string) error {
	out := bufio.NewWriter(os.Stdout) // a tabwriter writes each cell and each gap by itself
	columns := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
	for _, row := range rows {
		for i, cell := range row {
			row[i] = strings.ReplaceAll(inert.Line(cell), "\t", " ")
		}
		fmt.Fprintln(columns, strings.Join(row, "\t"))
	}
	return cmp.Or(columns.Flush(), out.Flush())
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
