package main

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/urfave/cli/v3"

	"canvass/internal/inert"
	"canvass/internal/textfile"
	"canvass/internal/userdir"
	"canvass/selectq"
)

func selectCommand() *cli.Command {
	glob := &cli.StringSliceFlag{Name: "glob", Aliases: []string{"g"}, Usage: "only files that match `GLOB`; may be repeated"}
	nul := toggle("z", "end each path with NUL, not a newline")
	return &cli.Command{
		Name:   "select",
		Usage:  "search and list the files that a scan would see, with no model",
		Before: exitEvenIfBlocked,
		Commands: []*cli.Command{{
			Name:      "grep",
			Usage:     "print the lines that match, as path:line:text",
			ArgsUsage: "(PATTERN | -e PATTERN... | -f FILE)",
			Flags: []cli.Flag{
				&cli.StringSliceFlag{Name: "regexp", Aliases: []string{"e"}, Usage: "a `PATTERN` in Go's regexp syntax; may be repeated"},
				&cli.StringSliceFlag{Name: "file", Aliases: []string{"f"}, Usage: "read patterns from `FILE`, one a line; - is standard input"},
				&cli.BoolFlag{Name: "ignore-case", Aliases: []string{"i"}, Usage: "match letters in either case"},
				&cli.BoolFlag{Name: "fixed-strings", Aliases: []string{"F"}, Usage: "take patterns as plain text"},
				glob,
				&cli.StringFlag{Name: "rev", Usage: "search the commit `REV`, not the work tree"},
				&cli.BoolFlag{Name: "json", Usage: "print one JSON object a line, which names the patterns that matched"},
			},
			Action: selectGrep,
		}, {
			Name:      "files",
			Usage:     "list tracked files, and untracked ones that are not ignored",
			ArgsUsage: "[GLOB]...",
			Flags:     []cli.Flag{glob, nul},
			Action:    selectFiles,
		}, {
			Name:      "changed",
			Usage:     "list the files that differ from a commit, with uncommitted and untracked ones",
			ArgsUsage: "REV",
			Flags:     []cli.Flag{glob, nul},
			Action:    takes(1, 1, selectChanged),
		}},
	}
}

// exitEvenIfBlocked lets one signal end a command that waits on a pipe. It has nothing to lose.
func exitEvenIfBlocked(ctx context.Context, _ *cli.Command) (context.Context, error) {
	context.AfterFunc(ctx, func() {
		time.Sleep(200 * time.Millisecond) // for it to end by itself
		os.Exit(int(exitIncomplete))       // a message might wait on the same pipe
	})
	return ctx, nil
}

// A selection is one select command's repository, limits and output.
type selection struct {
	repo   *selectq.Repo
	globs  *selectq.Globs
	folder string // where the command started: "", or ends in a slash

	out        *bufio.Writer
	atTerminal bool
}

// withSelection opens the repository around the current folder for run.
func withSelection(globs []string, run func(*selection) error) error {
	store, _ := userdir.Matches() // with no home, it only runs slower
	repo, err := selectq.Open(".", selectq.Options{StoreDir: store})
	if err != nil {
		return err
	}
	defer repo.Close() // if the store cannot be written, the next run is only slower
	s := &selection{repo: repo, out: bufio.NewWriterSize(os.Stdout, 64<<10), atTerminal: isTerminal(os.Stdout)}
	if s.folder, err = repo.Rel("."); err != nil {
		return err
	}
	if repo.Bare() {
		s.folder = ""
	} else if s.folder != "" {
		s.folder += "/"
	}
	if s.globs, err = selectq.CompileGlobs(s.fromRoot(globs)...); err != nil {
		return err
	}
	if slices.ContainsFunc(globs, func(glob string) bool { return strings.HasPrefix(glob+"/", "../") }) {
		s.folder = "" // as in git, .. reaches out of the folder
	}
	err = run(s)
	if flushErr := s.out.Flush(); flushErr != nil {
		return flushErr
	}
	return err
}

// fromRoot lets a glob start at the current folder, as in git, as well as at the
// root. One that begins with ./ or ../ starts only there.
func (s *selection) fromRoot(globs []string) (rooted []string) {
	var folder strings.Builder
	for _, c := range []byte(s.folder) {
		if strings.IndexByte(`*?[]{}\!:`, c) >= 0 {
			folder.WriteByte('\\')
		}
		folder.WriteByte(c)
	}
	for _, glob := range globs {
		first, _, _ := strings.Cut(glob, "/")
		switch inRepo, absolute := strings.CutPrefix(glob, filepath.ToSlash(s.repo.Root())+"/"); {
		case absolute:
			rooted = append(rooted, "/"+inRepo)
		case first == "" || s.folder == "":
			rooted = append(rooted, glob)
		case first == "." || first == "..":
			rooted = append(rooted, folder.String()+glob)
		default:
			rooted = append(rooted, glob, folder.String()+glob)
		}
	}
	return rooted
}

func (s *selection) inFolder(path string) bool { return strings.HasPrefix(path, s.folder) }

// write leaves a failure to be told by the next Flush.
func (s *selection) write(text string) {
	if s.atTerminal {
		text = inert.Line(text)
	}
	_, _ = s.out.WriteString(text)
}

func (s *selection) writeJSON(text []byte) {
	if s.atTerminal {
		text = []byte(inert.JSON(string(text)))
	}
	_, _ = s.out.Write(text)
}

func (s *selection) print(text string, ending byte) {
	s.write(text)
	_ = s.out.WriteByte(ending)
}

func warnSkipped(path string, why selectq.Reason) { tell("skipped %s: %s", path, why) }

func selectFiles(ctx context.Context, c *cli.Command) error {
	return withSelection(append(c.StringSlice("glob"), c.Args().Slice()...), func(s *selection) error {
		files, err := s.repo.Files(ctx)
		s.printFiles(files, c.Bool("z"))
		return err
	})
}

func selectChanged(ctx context.Context, c *cli.Command) error {
	return withSelection(c.StringSlice("glob"), func(s *selection) error {
		changed, err := s.repo.ChangedSince(ctx, c.Args().First())
		s.folder = "" // as git diff, wherever it starts
		s.printFiles(changed, c.Bool("z"))
		return err
	})
}

func (s *selection) printFiles(files []selectq.File, withNUL bool) {
	ending := byte('\n')
	if withNUL {
		ending = 0
	}
	for i := range files {
		switch f := &files[i]; {
		case !s.inFolder(f.Path) || !s.globs.Match(f.Path):
		case !f.Tracked && f.Skip == selectq.Unreadable:
			warnSkipped(f.Path, f.Skip)
		case !f.Tracked && f.Skip == selectq.Submodule:
			s.print(f.Path+"/", ending) // as git lists a nested repository
		default:
			s.print(f.Path, ending)
		}
	}
}

func selectGrep(ctx context.Context, c *cli.Command) error {
	holdsLargeTables.Store(true)
	exprs, err := grepPatterns(c)
	if err != nil {
		return err
	}
	return withSelection(c.StringSlice("glob"), func(s *selection) error {
		// Keeping matches costs a search some time, which one pattern typed by hand seldom repays.
		q := selectq.Query{LFSPointers: true, NoStore: len(exprs) == 1, HoldsNoSecret: holdsNoSecret}
		if s.folder != "" {
			q.Only = s.inFolder
		}
		for _, expr := range exprs {
			q.Patterns = append(q.Patterns, selectq.Pattern{Expr: expr, IgnoreCase: c.Bool("ignore-case"), Fixed: c.Bool("fixed-strings"), Globs: s.globs})
		}
		if !c.IsSet("rev") {
			return s.printHits(s.repo.Grep(ctx, q), c.Bool("json"))
		}
		commit, err := s.repo.Commit(ctx, c.String("rev"))
		if err != nil {
			return err
		}
		return s.printHits(commit.Grep(ctx, q), c.Bool("json"))
	})
}

// grepPatterns takes each line of an argument for a pattern, as git does.
func grepPatterns(c *cli.Command) ([]string, error) {
	if !c.IsSet("regexp") && !c.IsSet("file") {
		return strings.Split(c.Args().First(), "\n"), wantArgs(c, 1, 1)
	}
	if err := wantArgs(c, 0, 0); err != nil {
		return nil, err
	}
	var exprs []string
	for _, lines := range c.StringSlice("regexp") {
		exprs = append(exprs, strings.Split(lines, "\n")...)
	}
	for _, name := range c.StringSlice("file") {
		read := func() ([]byte, error) { return os.ReadFile(name) }
		if name == "-" {
			read = func() ([]byte, error) { return io.ReadAll(os.Stdin) }
		}
		content, err := read()
		if err != nil {
			return nil, fmt.Errorf("cannot read the patterns: %w", err)
		}
		text, err := textfile.Decode(name, content)
		if err != nil {
			return nil, err
		} else if why := selectq.Sniff([]byte(text)); why != "" {
			return nil, fmt.Errorf("%s is %s; save it as UTF-8 text", name, why)
		}
		for line := range strings.Lines(text) {
			if strings.TrimSpace(line) != "" {
				exprs = append(exprs, strings.TrimRight(line, "\r\n"))
			}
		}
	}
	if len(exprs) == 0 {
		return nil, fmt.Errorf("%s has no pattern; write one on each line", c.StringSlice("file")[0])
	}
	return exprs, nil
}
