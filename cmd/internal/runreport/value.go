package runreport

import (
	"encoding/json"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
)

// Records with more fields, or with a longer one, are no table.
const (
	maxColumns = 8
	maxCell    = 400
)

// Value lays out a workflow's result. Text is read as [prose], an object's members become
// sections, a list of short records becomes a table, and what lies deeper stays JSON.
func Value(value json.RawMessage) []Node {
	return layOut(gjson.ParseBytes(value), []Tag{Heading, Minor})
}

func layOut(value gjson.Result, headings []Tag) (nodes []Node) {
	switch {
	case value.Str != "":
		return prose(value.Str)
	case isRecord(value) && len(headings) > 0:
		for name, member := range value.ForEach {
			nodes = append(append(nodes, leaf(headings[0], name.Str)), layOut(member, headings[1:])...)
		}
		return nodes
	case value.IsArray() && len(value.Array()) > 0 && len(headings) > 0:
		return []Node{list(value.Array(), headings)}
	}
	if text := Indented(json.RawMessage(value.Raw)); strings.Contains(text, "\n") {
		return []Node{leaf(Listing, text)}
	}
	return []Node{branch(Paragraph, leaf(Code, value.Raw))}
}

// isRecord reports whether a value is an object with some member.
func isRecord(value gjson.Result) bool { return value.IsObject() && len(value.Map()) > 0 }

func list(items []gjson.Result, headings []Tag) Node {
	if table, ok := asTable(items); ok {
		return table
	}
	numbered := branch(Numbers)
	for _, item := range items {
		if item.IsArray() {
			numbered.Children = append(numbered.Children, branch(Item, layOut(item, nil)...))
		} else {
			numbered.Children = append(numbered.Children, branch(Item, layOut(item, headings[len(headings)-1:])...))
		}
	}
	return numbered
}

func asTable(items []gjson.Result) (table Node, ok bool) {
	var columns []string
	records := make([][maxColumns]string, len(items))
	for i, item := range items {
		if !isRecord(item) {
			return table, false
		}
		for name, member := range item.ForEach {
			if !slices.Contains(columns, name.Str) {
				columns = append(columns, name.Str)
			}
			cell := member.Raw
			if member.Type == gjson.String {
				cell = member.Str
			}
			if len(columns) > maxColumns || len(cell) > maxCell || strings.Contains(cell, "\n") {
				return table, false
			}
			records[i][slices.Index(columns, name.Str)] = cell
		}
	}
	table = branch(Table, row(HeadCell, columns...))
	for _, record := range records {
		table.Children = append(table.Children, row(Cell, record[:len(columns)]...))
	}
	return table, true
}
