package app

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"canvass/internal/userdir"
	"canvass/internal/yamlfile"
	"canvass/runtime/source"
	"canvass/runtime/workflow"
	"canvass/runtime/workflow/flow"
)

// WorkflowRef says where a workflow is. The first field that is set counts.
type WorkflowRef struct {
	Path string // a file, or the name of a saved workflow
	Text string
	Name string // of a saved workflow

	Kind string // of Text; the default is a script
}

// ResolveWorkflow reads a workflow, as seen from dir.
func ResolveWorkflow(ref WorkflowRef, dir string) (*WorkflowRequest, error) {
	dir, err := filepath.Abs(dir)
	if err != nil {
		return nil, err
	}
	var found workflow.Source
	switch {
	case ref.Path != "" && flow.At(Absolute(dir, ref.Path)):
		return resolveFlow(Absolute(dir, ref.Path))
	case ref.Path != "":
		found, err = readWorkflow(Absolute(dir, ref.Path))
		if err != nil && !strings.ContainsAny(ref.Path, `/\`) && !isWorkflowFile(ref.Path) {
			found, err = findSaved(ref.Path, dir)
		} else if os.IsNotExist(err) {
			err = fmt.Errorf("there is no workflow at %s", ref.Path)
		}
	case ref.Text != "":
		inline := &WorkflowRequest{Kind: cmp.Or(ref.Kind, ScriptKind), Source: workflow.Source{Text: source.Clean([]byte(ref.Text))}}
		return inline, inline.pin(dir)
	case ref.Name != "":
		found, err = findSaved(ref.Name, dir)
	default:
		err = errors.New("name a workflow: a file, a saved one, or its text")
	}
	if err != nil {
		return nil, err
	}
	request := &WorkflowRequest{Kind: cmp.Or(kindOfFile(found.File), ScriptKind), Source: found}
	return request, request.pin(dir)
}

func isWorkflowFile(path string) bool { return kindOfFile(path) != "" }

func nameOfFile(path string) string {
	return strings.TrimSuffix(strings.TrimSuffix(filepath.Base(path), filepath.Ext(path)), ".workflow")
}

func readWorkflow(path string) (workflow.Source, error) {
	if info, err := os.Stat(path); err == nil && info.IsDir() {
		return workflow.Source{}, fmt.Errorf("%s is a folder; name a workflow's file", path)
	}
	text, err := workflow.ReadFile(path)
	return workflow.Source{Name: nameOfFile(path), Text: text, File: path}, err
}

// savedDirs lists the folders of that name under .canvass and .claude: from dir
// up to the repository's root, and then the user's.
func savedDirs(dir, root, name string) (dirs []string) {
	if resolved, err := filepath.EvalSymlinks(dir); err == nil {
		dir = resolved
	}
	for ; ; dir = filepath.Dir(dir) {
		dirs = append(dirs, filepath.Join(dir, ".canvass", name), filepath.Join(dir, ".claude", name))
		if len(dir) <= len(root) || dir == filepath.Dir(dir) {
			break
		}
	}
	if own, err := userdir.Config(name); err == nil {
		dirs = append(dirs, own)
	}
	claude := os.Getenv("CLAUDE_CONFIG_DIR")
	if home, err := os.UserHomeDir(); err == nil {
		dirs, claude = append(dirs, filepath.Join(home, ".canvass", name)), cmp.Or(claude, filepath.Join(home, ".claude"))
	}
	if claude != "" {
		dirs = append(dirs, filepath.Join(claude, name))
	}
	return dirs
}

// SavedWorkflow is a workflow that can be run by its name.
type SavedWorkflow struct {
	Name string `json:"name"`
	File string `json:"file"`
}

// SavedWorkflows lists those that can be seen from dir. Of two with one name, the nearer hides the other.
func SavedWorkflows(dir string) (saved []SavedWorkflow) {
	dir, _ = filepath.Abs(dir)
	root, err := RepoRoot(dir)
	if err != nil {
		root = dir
	}
	for _, folder := range savedDirs(dir, root, "workflows") {
		entries, _ := os.ReadDir(folder) // most do not exist
		for _, entry := range entries {
			name := nameOfFile(entry.Name())
			if isWorkflowFile(entry.Name()) && !slices.ContainsFunc(saved, func(s SavedWorkflow) bool { return s.Name == name }) {
				saved = append(saved, SavedWorkflow{name, filepath.Join(folder, entry.Name())})
			}
		}
	}
	return saved
}

// findSaved looks a workflow up by its file's name, and then by the name that a script gives itself.
func findSaved(name, dir string) (workflow.Source, error) {
	saved := SavedWorkflows(dir)
	var names []string
	for _, s := range saved {
		names = append(names, s.Name)
		if s.Name == name {
			return readWorkflow(s.File)
		}
	}
	named := regexp.MustCompile(`export\s+const\s+meta\s*=\s*\{[^{]*?\bname['"]?\s*:\s*['"]` + regexp.QuoteMeta(strings.ToValidUTF8(name, "")) + `['"]`)
	for _, s := range saved {
		if found, err := readWorkflow(s.File); err == nil && named.MatchString(found.Text) {
			return found, nil
		}
	}
	if len(names) == 0 {
		return workflow.Source{}, fmt.Errorf("there is no file or saved workflow %q; `canvass init workflow NAME` starts one", name)
	}
	return workflow.Source{}, fmt.Errorf("there is no file or saved workflow %q; %s", name, yamlfile.Suggest(name, names))
}
