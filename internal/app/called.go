package app

// A review covers the workflows that a draft calls. So they are read when the draft is
// made or edited, and its run uses those texts and no others. Agent types and tools' programs
// are run from where they lie, so a start is refused if they are not as they were shown.

import (
	"bytes"
	"context"
	"fmt"
	"maps"
	"os"
	"regexp"
	"slices"
	"strings"

	"canvass/cache"
	"canvass/runtime/workflow"
	"canvass/runtime/workflow/flow"
	"canvass/runtime/workflow/script"
	"canvass/secret"
)

// callsWorkflow matches a script's calls of workflow(), and the name or path if that is written out.
var callsWorkflow = regexp.MustCompile(`\bworkflow\s*\(\s*(?:(?:\{\s*scriptPath\s*:\s*)?['"\x60]([^'"\x60]+))?`)

// readCalled reads the workflows that this one names, and those that a rehearsal comes to.
// One that cannot be read is left for the run to report.
func (f *workflowJob) readCalled(ctx context.Context) ([]workflow.Source, error) {
	called := map[string]workflow.Source{}
	readNamedBy := func(caller workflow.Source, dir string) {
		for _, match := range callsWorkflow.FindAllStringSubmatch(caller.Text, -1) {
			if found, err := findCalled(match[1], dir, caller); match[1] != "" && err == nil {
				called[found.File] = found
			}
		}
	}
	var err error
	if program, ok := f.program.(*flow.Program); ok {
		for _, tool := range program.Workflows() {
			if found, err := resolveTool(tool, f.Repo.Root()); err == nil {
				called[found.File] = found.Source
				readNamedBy(found.Source, f.Repo.Root())
			}
		}
	} else if own := f.request.Workflow.Source; f.request.Workflow.Kind == ScriptKind && callsWorkflow.MatchString(own.Text) {
		readNamedBy(own, f.dir())
		_, err = f.rehearse(ctx, func(found workflow.Source) { called[found.File] = found })
	}
	sources := []workflow.Source{} // nil would let it call any
	for _, file := range slices.Sorted(maps.Keys(called)) {
		sources = append(sources, called[file])
	}
	return sources, err
}

// asReviewed gives the text that a review showed of a workflow which this one calls.
func (r *WorkflowRequest) asReviewed(found workflow.Source) (workflow.Source, error) {
	if r.Called == nil {
		return found, nil
	}
	file, err := os.Stat(found.File)
	if err != nil {
		return workflow.Source{}, err
	}
	for _, shown := range r.Called { // a symbolic link may have given it another path
		if other, err := os.Stat(shown.File); err == nil && os.SameFile(file, other) {
			return shown, nil
		}
	}
	return workflow.Source{}, fmt.Errorf("%s was not shown in this run's review, so it is not run; write its name out, as in workflow('%s'), and make a repair", found.File, found.Name)
}

// Files are all the texts besides its source that a review of the workflow shows, by name.
func (r *WorkflowRequest) Files() map[string]string {
	files := map[string]string{}
	maps.Copy(files, r.Includes)
	for _, called := range r.Called {
		files[called.File] = called.Text
		for name, text := range called.Includes {
			files[called.File+": "+name] = text
		}
	}
	return files
}

// reviewTerms are a draft's terms, and the texts of the files that it uses. A program that is no text has "".
func (f *workflowJob) reviewTerms() (Terms, map[string]string) {
	request, dir := f.request.Workflow, f.dir()
	var files []string
	if program, ok := f.program.(*flow.Program); ok {
		dir, files = f.Repo.Root(), program.Programs(f.Repo.Root())
	}
	// An answer may choose the type, so all of them count.
	usesTypes := func(s workflow.Source) bool { return strings.Contains(s.Text, "agentType") }
	if usesTypes(request.Source) || slices.ContainsFunc(request.Called, usesTypes) {
		files = append(files, script.AgentTypeFiles(savedDirs(dir, f.Repo.Root(), "agents"))...)
	}
	terms, texts := f.terms(), map[string]string{}
	terms.Uses = map[string]string{}
	for _, file := range files {
		if info, err := os.Stat(file); err != nil || !info.Mode().IsRegular() {
			continue // the run reports it
		}
		data, _ := os.ReadFile(file) // one that cannot be read counts as empty
		text, _ := workflow.ReadText(file, bytes.NewReader(data))
		if strings.ContainsRune(text, 0) {
			text = ""
		}
		terms.Uses[file], texts[file] = cache.Sum(string(data)).String(), secret.Mask(text)
	}
	return terms, texts
}

// changedUse names a file that is new, gone or different since it was shown, or else is "".
func changedUse(shown, now Terms) string {
	for _, file := range slices.Concat(slices.Sorted(maps.Keys(now.Uses)), slices.Sorted(maps.Keys(shown.Uses))) {
		if now.Uses[file] != shown.Uses[file] {
			return file
		}
	}
	return ""
}
