package canvasstest

import (
	"context"
	"slices"
	"strings"
	"sync/atomic"

	"canvass/internal/fakemodel"
)

// VendorModel is a brain behind an API, for a vendor's program to call.
type VendorModel struct {
	*Agent
	URL string

	// Rejected says why each bad request was refused.
	Rejected func() []string

	// Requests and Bytes count what it has been sent.
	Requests, Bytes atomic.Int64
}

// ServeVendor serves a brain to a program that puts a prefix before the names of
// canvass's tools, and its own words around canvass's prompt. The brain sees the
// program's own tools with a "!" before their names.
func (w *World) ServeVendor(wire Wire, key, prefix string, brain Brain) *VendorModel {
	m := &VendorModel{Agent: &Agent{brain: brain}}
	server := fakemodel.Start(fakemodel.Wire(wire), key, func(ctx context.Context, request fakemodel.Request) fakemodel.Response {
		m.Requests.Add(1)
		m.Bytes.Add(int64(request.Bytes))
		return m.translate(ctx, prefix, request)
	})
	m.open, m.URL, m.Rejected = server.Open, server.URL, server.Rejected
	w.T.Cleanup(func() {
		server.Close()
		for _, reason := range slices.Compact(server.Rejected()) {
			if !strings.Contains(reason, "API key") {
				w.T.Errorf("the API would reject a request: %s", reason)
			}
		}
	})
	return m
}

func (m *VendorModel) translate(ctx context.Context, prefix string, request fakemodel.Request) fakemodel.Response {
	plain := func(tool *string) {
		if name, ours := strings.CutPrefix(*tool, prefix); ours {
			*tool = name
		} else {
			*tool = "!" + *tool
		}
	}
	for i := range request.Tools {
		plain(&request.Tools[i])
	}
	for _, turn := range request.Turns {
		for i := range turn.Calls {
			plain(&turn.Calls[i].Tool)
			if strings.Contains(turn.Results[i].Text, "The task is over.") {
				return fakemodel.Response{Text: "Done."}
			}
		}
	}
	for opening := range roles {
		if _, rest, found := strings.Cut(request.System+request.Prompt, opening); found {
			request.System = opening + strings.TrimSuffix(rest, request.Prompt)
			break
		}
	}

	response := m.respond(ctx, request)
	for i, call := range response.Calls {
		if call.Tool == "submit" && !slices.Contains(request.Tools, "submit") {
			return fakemodel.Response{Text: string(call.Args)}
		}
		if name, own := strings.CutPrefix(call.Tool, "!"); own {
			response.Calls[i].Tool = name
		} else {
			response.Calls[i].Tool = prefix + name
		}
	}
	return response
}
