package mcp

import "context"

type dashboardInput struct {
	RunID string `json:"runId,omitempty"`
}

type dashboardOutput struct {
	URL  string `json:"url"`
	Next string `json:"next"`
}

func (s *Server) dashboard(_ context.Context, in dashboardInput) (out dashboardOutput, err error) {
	if in.RunID != "" {
		run, _, err := s.find(in.RunID)
		if err != nil {
			return out, err
		}
		in.RunID = run.ID()
	}
	out.URL, err = s.Dashboard(in.RunID)
	out.Next = "Give the user this address. It is for watching, and lasts as long as this server. To edit or start a draft, they run `canvass dashboard`."
	return out, err
}
