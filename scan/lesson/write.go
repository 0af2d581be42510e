package lesson

import (
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"

	"canvass/internal/textfile"
	"canvass/internal/yamlfile"
)

const header = "# What the verifier is told about findings of a rule in some files. Commit this file.\n"

// Add returns the text of [Path] with more lessons, less those that it has already.
// People edit this file, so it is written anew only if they cannot be put at its end.
func Add(read func(string) ([]byte, error), added List) ([]byte, error) {
	saved, err := read(Path)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	all, err := parse(saved)
	if err != nil {
		return nil, err
	}
	added = slices.DeleteFunc(slices.Clone(added), func(l Lesson) bool { return slices.ContainsFunc(all, l.Same) })
	all = append(all, added...)
	if text, err := textfile.Decode(Path, saved); err == nil {
		text = strings.TrimRight(text, "\n") + "\n"
		appended := []byte(text + added.items(marginOf(text)))
		if got, err := parse(appended); err == nil && slices.EqualFunc(got, all, Lesson.Same) {
			return appended, nil
		}
	}
	data := fmt.Appendf(nil, "%sversion: %d\nlessons:\n%s", header, Version, all.items("  "))
	_, err = parse(data) // it may have grown too large
	return data, err
}

func parse(data []byte) (List, error) {
	return Read(Path, func(string) ([]byte, error) { return data, nil })
}

// marginOf is what stands before the dash of a list's first item.
func marginOf(text string) string {
	for line := range strings.Lines(text) {
		if margin, _, isItem := strings.Cut(line, "- "); isItem && strings.Trim(margin, " ") == "" {
			return margin
		}
	}
	return "  "
}

func (list List) items(margin string) string {
	var b strings.Builder
	for _, l := range list {
		fmt.Fprintf(&b, "%s- text: %s\n", margin, yamlfile.Quote(l.Text))
		field := func(key string, values ...string) {
			quoted := make([]string, len(values))
			for i, value := range values {
				quoted[i] = yamlfile.Quote(value)
			}
			if len(values) > 1 {
				fmt.Fprintf(&b, "%s  %s: [%s]\n", margin, key, strings.Join(quoted, ", "))
			} else if len(values) == 1 && values[0] != "" {
				fmt.Fprintf(&b, "%s  %s: %s\n", margin, key, quoted[0])
			}
		}
		field("rule", l.Rule)
		field("glob", l.Glob...)
		field("until", string(l.Until))
		field("author", l.Author)
		field("date", string(l.Date))
	}
	return b.String()
}
