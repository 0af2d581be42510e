package mcp

import "context"

type dashboardInput struct {
	RunID string `json:"runId,omitempty"`
}

type dashboardOutput struct {
	URL  string `json:"url"`
	Next string `json:"next"`
}

func (t runTools) dashboard(_ context.Context, in dashboardInput) (out dashboardOutput, err error) {
	if in.RunID != "" {
		run, _, err := t.find(in.RunID)
		if err != nil {
			return out, err
		}
		in.RunID = run.ID()
	}
	out.URL, err = t.address(in.RunID)
	out.Next = "Give the user this address. It is for watching, and lasts as long as this server. To edit or start a draft, they run `canvass dashboard`."
	return out, err
}
