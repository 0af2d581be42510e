package main

import (
	"cmp"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/urfave/cli/v3"
)

// isForAnotherProgram reports whether a line builds, measures or installs, which a test cannot do.
func isForAnotherProgram(line string) bool {
	return regexp.MustCompile(`^(\w+=\S+ )*(go |\.ci/|claude |codex |gemini )`).MatchString(line)
}

func checkWords(t testing.TB, line string) {
	t.Helper()
	if err := cmp.Or(unknownCanvassWord(line), unknownPath(line), unknownTest(line)); err != nil {
		t.Errorf("%s: %v", strings.TrimSpace(line), err)
	}
}

// unknownCanvassWord looks a line's canvass command and flags up in the table of commands.
func unknownCanvassWord(line string) error {
	line = regexp.MustCompile(`'[^']*'|"[^"]*"| #.*`).ReplaceAllString(line, "")
	found := regexp.MustCompile(`^(?:\w+=\S+ |.*(?:\(| -- ))*canvass ([a-z].*)`).FindStringSubmatch(line)
	if found == nil {
		return nil
	}
	command := &cli.Command{Commands: newApp().Commands}
	var flags []cli.Flag // a command also takes those of its group
	for _, word := range strings.Fields(found[1]) {
		if len(command.Commands) == 0 || word[0] < 'a' || word[0] > 'z' {
			break
		}
		group := command
		for name := range strings.SplitSeq(word, `\|`) { // alternatives, in a table
			if command = group.Command(name); command == nil {
				return fmt.Errorf("there is no command %q", name)
			}
		}
		flags = append(flags, command.Flags...)
	}
	for _, flag := range regexp.MustCompile(`[ \[(]--?([a-zA-Z][\w-]*)`).FindAllStringSubmatch(found[1], -1) {
		if flag[1] != "help" && !slices.ContainsFunc(flags, func(f cli.Flag) bool { return slices.Contains(f.Names(), flag[1]) }) {
			return fmt.Errorf("%s has no flag %q", command.Name, flag[1])
		}
	}
	return nil
}

// unknownPath looks for the scripts and packages that another program is given.
func unknownPath(line string) error {
	if !isForAnotherProgram(line) {
		return nil
	}
	for _, word := range strings.Fields(line) {
		built := word == "./canvass" || word == ".ci/tools"
		if (strings.HasPrefix(word, "./") || strings.HasPrefix(word, ".ci/")) && !built {
			if _, err := os.Stat(filepath.Join(checkout, strings.TrimSuffix(word, "..."))); err != nil {
				return err
			}
		}
	}
	return nil
}

// unknownTest looks for the test or benchmark that `go test` is given.
func unknownTest(line string) error {
	folder := regexp.MustCompile(`^go test.* (\./\S+)`).FindStringSubmatch(line)
	flag := regexp.MustCompile(`-(run|bench) (?:Test|Benchmark)?(\w+)`).FindStringSubmatch(line)
	if folder == nil || flag == nil {
		return nil
	}
	name := map[string]string{"run": "Test", "bench": "Benchmark"}[flag[1]] + flag[2]
	files, _ := filepath.Glob(filepath.Join(checkout, folder[1], "*_test.go"))
	for _, file := range files {
		if text, _ := os.ReadFile(file); strings.Contains(string(text), "\nfunc "+name) {
			return nil
		}
	}
	return fmt.Errorf("%s has no %s", folder[1], name)
}

func TestManualWordsCanFail(t *testing.T) {
	t.Parallel()
	for _, line := range []string{
		"canvass scna", "canvass runs shwo RUN", "A=b canvass scan . --bsae auto", "canvass select grep [-i] [--blog G]",
		"codex mcp add canvass -- canvass srve", "go run ./bench/nothing", ".ci/nothing", "go test ./cmd/canvass -bench Nothing",
	} {
		if cmp.Or(unknownCanvassWord(line), unknownPath(line), unknownTest(line)) == nil {
			t.Errorf("%q passes", line)
		}
	}
}

func TestManualNamesRealCommands(t *testing.T) {
	onEveryPage(t, func(t *testing.T, page string) {
		_, prose := splitPage(t, page)
		for _, span := range regexp.MustCompile("`([^`]+)`").FindAllStringSubmatch(prose, -1) {
			checkWords(t, strings.ReplaceAll(span[1], "\n", " "))
		}
	})
}

func TestManualLinks(t *testing.T) {
	onEveryPage(t, func(t *testing.T, page string) {
		_, prose := splitPage(t, page)
		for _, link := range regexp.MustCompile(`\]\(([^):#]*)(?:#([^)]*))?\)`).FindAllStringSubmatch(prose, -1) {
			target := path.Join(path.Dir(page), cmp.Or(link[1], path.Base(page)))
			if _, err := os.Stat(filepath.Join(checkout, target)); err != nil {
				t.Errorf("%s is not there", target)
			} else if link[2] != "" && !slices.Contains(anchorsOf(t, target), link[2]) {
				t.Errorf("%s has no heading %s", target, link[2])
			}
		}
		if path.Dir(page) == "docs" && !strings.Contains(readDoc(t, "README.md"), "]("+page+")") {
			t.Error("the README does not list it")
		}
	})
}

// anchorsOf names a page's headings as GitHub does.
func anchorsOf(t *testing.T, page string) (anchors []string) {
	t.Helper()
	_, prose := splitPage(t, page)
	for _, heading := range regexp.MustCompile(`(?m)^#+ (.*)$`).FindAllStringSubmatch(prose, -1) {
		words := regexp.MustCompile(`[^\w -]`).ReplaceAllString(strings.ToLower(heading[1]), "")
		anchors = append(anchors, strings.ReplaceAll(words, " ", "-"))
	}
	return anchors
}
