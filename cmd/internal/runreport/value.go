package runreport

import (
	"bytes"
	"encoding/json"
	"slices"
	"strings"
)

// Records with more fields, or with a longer one, are no table.
const (
	maxColumns = 8
	maxCell    = 400
)

// Value lays out a workflow's result. Text is read as [prose], an object's members become
// sections, a list of short records becomes a table, and what lies deeper stays JSON.
func Value(value json.RawMessage) []Node { return layOut(value, []Tag{Heading, Minor}) }

func layOut(value json.RawMessage, headings []Tag) []Node {
	var items []json.RawMessage
	if text, ok := asText(value); ok && text != "" {
		return prose(text)
	} else if fields := members(value); len(fields) > 0 && len(headings) > 0 {
		return sections(fields, headings)
	} else if json.Unmarshal(value, &items) == nil && len(items) > 0 && len(headings) > 0 {
		return []Node{list(items, headings)}
	} else if text := Indented(value); strings.Contains(text, "\n") {
		return []Node{leaf(Listing, text)}
	}
	return []Node{branch(Paragraph, leaf(Code, string(value)))}
}

func sections(fields []member, headings []Tag) (nodes []Node) {
	for _, field := range fields {
		nodes = append(append(nodes, leaf(headings[0], field.name)), layOut(field.value, headings[1:])...)
	}
	return nodes
}

func list(items []json.RawMessage, headings []Tag) Node {
	if table, ok := asTable(items); ok {
		return table
	}
	numbered := branch(Numbers)
	for _, item := range items {
		if item[0] == '[' {
			numbered.Children = append(numbered.Children, branch(Item, layOut(item, nil)...))
		} else {
			numbered.Children = append(numbered.Children, branch(Item, layOut(item, headings[len(headings)-1:])...))
		}
	}
	return numbered
}

func asTable(items []json.RawMessage) (table Node, ok bool) {
	var columns []string
	records := make([][maxColumns]string, len(items))
	for i, item := range items {
		fields := members(item)
		if len(fields) == 0 {
			return table, false
		}
		for _, field := range fields {
			if !slices.Contains(columns, field.name) {
				columns = append(columns, field.name)
			}
			cell, isText := asText(field.value)
			if !isText {
				cell = string(field.value)
			}
			if len(columns) > maxColumns || len(cell) > maxCell || strings.Contains(cell, "\n") {
				return table, false
			}
			records[i][slices.Index(columns, field.name)] = cell
		}
	}
	table = branch(Table, row(HeadCell, columns...))
	for _, record := range records {
		table.Children = append(table.Children, row(Cell, record[:len(columns)]...))
	}
	return table, true
}

type member struct {
	name  string
	value json.RawMessage
}

// members lists an object's members in their order. Any other value has none.
func members(value json.RawMessage) (fields []member) {
	decoder := json.NewDecoder(bytes.NewReader(value))
	if open, _ := decoder.Token(); open != json.Delim('{') {
		return nil
	}
	for decoder.More() {
		var field member
		name, err := decoder.Token()
		field.name, _ = name.(string)
		if err != nil || decoder.Decode(&field.value) != nil {
			return nil
		}
		fields = append(fields, field)
	}
	return fields
}

func asText(value json.RawMessage) (text string, ok bool) {
	ok = bytes.HasPrefix(value, []byte(`"`)) && json.Unmarshal(value, &text) == nil
	return text, ok
}
