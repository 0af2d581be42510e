package app

import "canvass/runtime/agent"

// Terms are what a run may use.
type Terms struct {
	Agent      string           `json:"agent"` // as it was named
	Model      string           `json:"model,omitempty"`
	Cap        string           `json:"cap"`
	Permission agent.Permission `json:"permission"`
	Warnings   []string         `json:"warnings,omitempty"` // about settings that were passed over

	// Uses has, for a draft, a digest of each agent type's file and each tool's program, by path.
	Uses map[string]string `json:"uses,omitempty"`

	Backend agent.Info `json:"-"`
	Why     string     `json:"-"` // how the agent was chosen, if nobody named it
}

func (w *workspace) terms() Terms {
	return Terms{w.Agent.Name, w.Run.Models.For("").String(), w.Run.Costs.Cap(), w.Run.Permission(), w.Warnings, nil, w.Run.Agent(), w.Agent.Why}
}

// String is a run's first line: which agent, and why.
func (t Terms) String() string {
	line := "agent " + t.Agent
	if t.Why != "" {
		line += " (" + t.Why + ")"
	}
	if t.Backend.Kind == "none" {
		return line
	}
	if t.Model != "" {
		line += ", model " + t.Model
	}
	return line + ", cap " + t.Cap
}
