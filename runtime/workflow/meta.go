package workflow

import "canvass/runtime"

// Source is a workflow as it was written.
type Source struct {
	Name string `json:"name,omitempty"` // from its file; the text may give a better one
	Text string `json:"text"`
	File string `json:"file,omitempty"` // absolute; "" for inline text

	// Includes are the files that the text names, as they were when it was read.
	Includes map[string]string `json:"includes,omitempty"`
}

// Meta is what a workflow says of itself.
type Meta struct {
	Name        string  `json:"name"`
	Description string  `json:"description"`
	WhenToUse   string  `json:"whenToUse,omitempty"`
	Phases      []Phase `json:"phases,omitempty"`
	Budget      Budget  `json:"budget,omitzero"`

	// Writes is set if it asks to change files or to run commands. It gets no
	// more than the user grants.
	Writes bool `json:"writes"`

	// TakesGrant is set if it names no permission, so that its agents may do all
	// that the user grants, asked for or not.
	TakesGrant bool `json:"takesGrant,omitempty"`

	// Commands are those that its text would run. The user must have seen them, or
	// granted the permission shell, so whatever starts a draft shows them first.
	Commands []string `json:"commands,omitempty"`
}

// Phase is a group of agents, for display.
type Phase struct {
	Title  string `json:"title"`
	Detail string `json:"detail,omitempty"`
}

// Budget is the caps that a workflow asks for. They can only lower the user's.
type Budget struct {
	runtime.Budget
	Minutes *float64 `json:"minutes,omitempty"`
}
