package gitdir

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"

	"github.com/go-git/gcfg"

	"canvass/selectq/internal/ignore"
)

// Config holds the last value of each setting, by its name as `git config --list` prints it.
type Config map[string]string

// Bool returns a setting as git reads a boolean.
func (c Config) Bool(name string, unset bool) bool {
	value, ok := c[name]
	if !ok {
		return unset
	}
	return isTrue(value)
}

func isTrue(value string) bool {
	switch strings.ToLower(value) {
	case "", "false", "no", "off", "0":
		return false
	}
	return true
}

// UserFile returns the content of the file that a setting names or, if it is
// not set, of the file of the given name in the user's git folder.
func (r *Repository) UserFile(setting, name string) string {
	if path, ok := r.Config[setting]; ok {
		return ReadText(Resolve(r.Root, expandHome(path)))
	}
	return ReadText(userPath(name))
}

// InfoFile returns the content of a file in the repository's info folder.
func (r *Repository) InfoFile(name string) string {
	if r.CommonDir == "" {
		return ""
	}
	return ReadText(filepath.Join(r.CommonDir, "info", name))
}

func home() string {
	dir, _ := os.UserHomeDir()
	return cmp.Or(os.Getenv("HOME"), dir, os.DevNull) // with no home, no path under it exists
}

func userPath(name string) string {
	return filepath.Join(cmp.Or(os.Getenv("XDG_CONFIG_HOME"), filepath.Join(home(), ".config")), "git", name)
}

func expandHome(path string) string {
	if rest, ok := strings.CutPrefix(path, "~/"); ok {
		return filepath.ToSlash(home()) + "/" + rest
	}
	return path
}

// readConfig reads the settings itself, and asks git where they take more than it knows.
func (r *Repository) readConfig() (Config, error) {
	reader := configReader{repository: r, config: Config{}}
	err := reader.readAll()
	if err == nil && !reader.unsure {
		return reader.config, nil
	}
	listed, gitErr := r.Output("config", "--list", "-z")
	switch {
	case errors.Is(gitErr, ErrNoGit):
		return reader.config, err
	case gitErr != nil:
		return nil, gitErr
	}
	return parseListed(listed), nil
}

// parseListed reads the output of `git config --list -z`.
func parseListed(listed string) Config {
	config := Config{}
	for entry := range strings.SplitSeq(strings.TrimSuffix(listed, "\x00"), "\x00") {
		name, value, hasValue := strings.Cut(entry, "\n")
		if !hasValue {
			value = "true"
		}
		config[name] = value
	}
	return config
}

type configReader struct {
	repository *Repository
	config     Config
	unsure     bool // git, if it is there, may read more than this did
}

func (c *configReader) readAll() error {
	var errs []error
	read := func(path string) { errs = append(errs, c.readFile(path, 0)) }
	if !isTrue(os.Getenv("GIT_CONFIG_NOSYSTEM")) {
		read(cmp.Or(os.Getenv("GIT_CONFIG_SYSTEM"), "/etc/gitconfig"))
		c.unsure = c.unsure || runtime.GOOS == "windows" // autocrlf is set in git's own folder
	}
	if path, ok := os.LookupEnv("GIT_CONFIG_GLOBAL"); ok {
		read(path)
	} else {
		read(userPath("config"))
		read(filepath.Join(home(), ".gitconfig"))
	}
	if r := c.repository; r.GitDir != "" {
		read(filepath.Join(r.CommonDir, "config"))
		if c.config.Bool("extensions.worktreeconfig", false) {
			read(filepath.Join(r.GitDir, "config.worktree"))
		}
	}
	count, _ := strconv.Atoi(os.Getenv("GIT_CONFIG_COUNT"))
	for i := range count {
		c.config[strings.ToLower(os.Getenv(fmt.Sprint("GIT_CONFIG_KEY_", i)))] = os.Getenv(fmt.Sprint("GIT_CONFIG_VALUE_", i))
	}
	c.unsure = c.unsure || os.Getenv("GIT_CONFIG_PARAMETERS") != ""
	return errors.Join(errs...)
}

func (c *configReader) readFile(path string, depth int) error {
	const maxDepth = 10
	if depth > maxDepth {
		return errors.New("its includes go round in a circle")
	}
	content := strings.TrimPrefix(ReadText(path), "\ufeff")
	err := gcfg.ReadWithCallback(strings.NewReader(content), func(section, subsection, key, value string, blank bool) error {
		section, key = strings.ToLower(section), strings.ToLower(key)
		if blank {
			value = "true"
		}
		switch {
		case key == "":
		case key == "path" && (section == "include" || section == "includeif" && c.holds(subsection, filepath.Dir(path))):
			return c.readFile(Resolve(filepath.Dir(path), expandHome(value)), depth+1)
		case subsection != "":
			c.config[section+"."+subsection+"."+key] = value
		default:
			c.config[section+"."+key] = value
			// Another user's home and git's own prefix are for git to expand.
			c.unsure = c.unsure || strings.HasPrefix(expandHome(value), "~") || strings.HasPrefix(value, "%(prefix)/")
		}
		return nil
	})
	if err != nil {
		return fmt.Errorf("cannot read the git settings in %s: %w", path, err)
	}
	return nil
}

// holds decides the condition of an includeIf in a file of the folder dir.
func (c *configReader) holds(condition, dir string) bool {
	gitDir := c.repository.GitDir
	if gitDir == "" {
		return false
	}
	kind, pattern, _ := strings.Cut(condition, ":")
	if strings.HasSuffix(pattern, "/") {
		pattern += "**"
	}
	var subject string
	switch kind {
	case "gitdir", "gitdir/i":
		subject = strings.TrimPrefix(filepath.ToSlash(gitDir), "/")
		if pattern = expandHome(pattern); strings.HasPrefix(pattern, "./") {
			pattern = filepath.ToSlash(dir) + pattern[1:]
		} else if !filepath.IsAbs(pattern) {
			pattern = "**/" + pattern
		}
	case "onbranch":
		branch, ok := strings.CutPrefix(ReadText(filepath.Join(gitDir, "HEAD")), "ref: refs/heads/")
		subject = strings.TrimSpace(branch)
		if !ok {
			return false
		}
		c.unsure = c.unsure || subject == ".invalid" // reftable keeps the branch elsewhere
	default:
		c.unsure = true
		return false
	}
	compiled := ignore.NewPattern("/"+strings.TrimPrefix(pattern, "/"), kind == "gitdir/i")
	return compiled.Match(subject, true)
}
