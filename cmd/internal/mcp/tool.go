package mcp

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/mark3labs/mcp-go/mcp"
	"github.com/mark3labs/mcp-go/server"

	"canvass/internal/yamlfile"
)

// effect is what a tool does to the world, from which a client decides whether to ask its user.
type effect int

const (
	reads    effect = iota
	steers          // changes a run's state, which a second call leaves as it is
	records         // adds to a run
	spends          // starts agents
	destroys        // ends work, or replaces it
	acts            // may edit files or run commands, in a run that the user has let do so
)

func (e effect) hints() mcp.ToolAnnotation {
	return mcp.ToolAnnotation{
		ReadOnlyHint:    new(e == reads),
		DestructiveHint: new(e == destroys || e == acts),
		IdempotentHint:  new(e == reads || e == steers || e == destroys),
		OpenWorldHint:   new(e == spends || e == acts),
	}
}

// newTool makes a tool of a function, whose types give its schemas. A field with
// no omitempty is required, and the tag jsonschema describes it.
func newTool[In, Out any](name string, does effect, handle func(context.Context, In) (Out, error), description string) server.ServerTool {
	input := inputSchema[In]()
	return server.ServerTool{
		Tool: mcp.Tool{Name: name, Description: description, Annotations: does.hints(), RawInputSchema: encode(input), RawOutputSchema: encode(schemaOf[Out]())},
		Handler: func(ctx context.Context, request mcp.CallToolRequest) (*mcp.CallToolResult, error) {
			var in In
			var out Out
			err := decode(request.Params.RawArguments, input, &in)
			if err == nil {
				out, err = handle(ctx, in)
			}
			if err != nil {
				return mcp.NewToolResultError(clip(err.Error(), pageBytes)), nil
			}
			answer := encode(out)
			return &mcp.CallToolResult{Content: []mcp.Content{mcp.NewTextContent(string(answer))}, RawStructuredContent: answer}, nil
		},
	}
}

// encode writes one of this package's own types, which cannot fail.
func encode(value any) json.RawMessage {
	var text bytes.Buffer
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(value); err != nil {
		panic(err)
	}
	return bytes.TrimSpace(text.Bytes())
}

// decode reads a call's arguments, or says how to mend them. Null counts as absent.
func decode(arguments json.RawMessage, schema *schema, into any) error {
	var fields map[string]json.RawMessage
	if len(arguments) > 0 && json.Unmarshal(arguments, &fields) != nil {
		return errors.New("the arguments must be one JSON object")
	}
	maps.DeleteFunc(fields, func(_ string, value json.RawMessage) bool { return string(value) == "null" })
	for _, key := range slices.Sorted(maps.Keys(fields)) {
		if schema.Properties[key] == nil {
			return fmt.Errorf("there is no parameter %q; %s", clip(key, 100), yamlfile.Suggest(clip(key, 100), slices.Sorted(maps.Keys(schema.Properties))))
		}
	}
	for _, key := range schema.Required {
		if fields[key] == nil {
			return fmt.Errorf("the parameter %s is missing", key)
		}
	}
	err := json.Unmarshal(encode(fields), into)
	if wrong, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		key := wrong.Field[strings.LastIndexByte(wrong.Field, '.')+1:]
		return fmt.Errorf("the parameter %s cannot be of the type %s; its schema is %s", key, wrong.Value, encode(schema.Properties[key]))
	}
	return err
}

// payload is JSON that is passed on to a workflow or a tool. Clients often send an
// object or an array as text, so such text is decoded, once. Text that only looks
// like one is passed by quoting it as a JSON string.
type payload json.RawMessage

func (p *payload) UnmarshalJSON(data []byte) error {
	var text string
	if json.Unmarshal(data, &text) == nil {
		if text = strings.TrimSpace(text); json.Valid([]byte(text)) && strings.ContainsAny(text[:1], `{["`) {
			data = []byte(text)
		}
	}
	*p = bytes.Clone(data)
	return nil
}

// stringList is a list that may be written as its one member, or sent as JSON text.
type stringList []string

func (w *stringList) UnmarshalJSON(data []byte) error {
	var one string
	if json.Unmarshal(data, &one) != nil {
		return json.Unmarshal(data, (*[]string)(w))
	}
	var list []string
	switch isList := json.Unmarshal([]byte(one), &list) == nil && list != nil; {
	case isList && !slices.Contains(list, ""): // [null] is a pattern
		*w = list
	case one != "":
		*w = stringList{one}
	}
	return nil
}
