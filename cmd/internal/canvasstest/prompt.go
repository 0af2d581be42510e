package canvasstest

import (
	"encoding/json"
	"regexp"
	"strconv"
	"strings"
)

// roles tells a prompt's role by how it opens.
var roles = map[string]string{
	"You review": "map", "You check": "verify", "You write the overview": "reduce", "You plan": "plan", "You skim": "skim", "You profile": "profile",
}

// parsePrompt reads a prompt as a model has to, since an API gets no input as data.
func parsePrompt(system, prompt string) *Task {
	task := &Task{Role: "workflow", Prompt: system + "\n\n" + prompt}
	for opening, role := range roles {
		if strings.HasPrefix(system, opening) {
			task.Role = role
		}
	}
	where := regexp.MustCompile(`^(".*") from line (\d+)\. Rules: (.*)\.$`)
	lines := strings.Split(prompt, "\n")
	diff := &task.Diff
	var site *Site
	for i := 0; i < len(lines) && task.Role != "workflow"; i++ {
		switch line := lines[i]; {
		case strings.HasPrefix(line, "## Site "):
			task.Sites = append(task.Sites, Site{ID: strings.TrimPrefix(line, "## Site ")})
			site = &task.Sites[len(task.Sites)-1]
			diff = &site.Diff
		case strings.HasPrefix(line, "## Block "):
			task.Blocks = append(task.Blocks, Site{ID: strings.TrimPrefix(line, "## Block ")})
		case where.MatchString(line):
			parts := where.FindStringSubmatch(line)
			site.Path, _ = strconv.Unquote(parts[1])
			site.Line, _ = strconv.Atoi(parts[2])
			site.Rules = strings.Split(parts[3], ", ")
		case line == "The change adds all of this.":
			site.Diff = "+" + strings.ReplaceAll(site.Text, "\n", "\n+")
		case line == "# The change":
			diff = &task.Diff
		case strings.HasPrefix(line, `{"id":`):
			var finding Finding
			_ = json.Unmarshal([]byte(line), &finding)
			task.Findings = append(task.Findings, finding)
		case strings.HasPrefix(line, "```") && site != nil:
			fence, isDiff := strings.CutSuffix(line, "diff")
			fence, isLesson := strings.CutSuffix(fence, "lesson")
			start := i + 1
			for i++; lines[i] != fence; i++ {
			}
			text := strings.Join(lines[start:i], "\n")
			if isDiff {
				*diff = text
			} else if isLesson {
				task.Lessons = append(task.Lessons, text)
			} else {
				site.Text = text
			}
		}
	}
	return task
}
