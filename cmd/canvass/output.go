package main

import (
	"bufio"
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/urfave/cli/v3"

	"canvass/scan/report"
)

// output is one place that a report goes to. With no file, it is standard output.
type output struct {
	format report.Format
	file   string
	whole  bool // it is a file to read, and so is not shortened as a comment or a terminal's text is
}

type outputs []output

func outputFlags() []cli.Flag {
	return []cli.Flag{
		&cli.StringSliceFlag{Name: "format", Config: trimmed, Usage: "`FORMAT`: text, json, sarif, markdown, html, github or gitlab", Sources: variable("format")},
		&cli.StringSliceFlag{Name: "output", Config: trimmed, Aliases: []string{"o"}, Usage: "write the report to `FILE`, or to FORMAT=FILE; may be repeated"},
	}
}

// outputsFrom pairs each plain --output with the next --format, or else with the
// format that its name suggests. A --format that is left over goes to standard
// output, which gets text if no --format is given at all.
func outputsFrom(c *cli.Command) (outputs, error) {
	var formats []report.Format
	for _, name := range c.StringSlice("format") {
		format, err := report.ParseFormat(name)
		if err != nil {
			return nil, err
		}
		formats = append(formats, format)
	}
	var all outputs
	if len(formats) == 0 {
		all = outputs{{format: report.Text}}
	}
	for _, file := range c.StringSlice("output") {
		name, rest, named := strings.Cut(file, "=")
		format, err := report.ParseFormat(name)
		whole := false
		if named && err == nil {
			file = rest
		} else if len(formats) > 0 {
			format, formats = formats[0], formats[1:]
		} else {
			format, whole = report.FormatOf(file), file != "-"
		}
		if file == "-" {
			file = ""
		} else if err := checkWritable(file); err != nil {
			return nil, err
		}
		all = append(all, output{format, file, whole})
	}
	if len(formats) > 1 {
		return nil, errors.New("only one format can go to standard output; send the others to files with --output FORMAT=FILE")
	}
	for _, format := range formats {
		all = append(all, output{format: format})
	}
	return all, nil
}

// checkWritable finds a wrong path before anything is spent.
func checkWritable(file string) error {
	if info, err := os.Stat(file); file == "" || err == nil && info.IsDir() {
		return fmt.Errorf("--output needs the name of a file, not %q", file)
	}
	if err := os.MkdirAll(filepath.Dir(file), 0o777); err != nil {
		return fmt.Errorf("--output %s: %w", file, err)
	}
	return nil
}

func (o outputs) files() []string {
	var files []string
	for _, out := range o {
		if out.file != "" {
			files = append(files, out.file)
		}
	}
	return files
}

func (o outputs) showsText() bool { return slices.Contains(o, output{format: report.Text}) }

// write tries every output, so that one that fails does not cost the others.
func (o outputs) write(write func(io.Writer, report.Format, report.Style) error) error {
	var errs []error
	for _, out := range o {
		errs = append(errs, out.write(write))
	}
	return errors.Join(errs...)
}

// write touches a file only once the report is whole, so that a refusal empties none.
func (o output) write(write func(io.Writer, report.Format, report.Style) error) error {
	if o.file == "" {
		buffer := bufio.NewWriterSize(os.Stdout, 64<<10)
		return cmp.Or(write(buffer, o.format, styleOf(os.Stdout)), buffer.Flush())
	}
	var whole bytes.Buffer
	if err := write(&whole, o.format, report.Style{Full: o.whole}); err != nil {
		return err
	}
	return os.WriteFile(o.file, whole.Bytes(), 0o666)
}
