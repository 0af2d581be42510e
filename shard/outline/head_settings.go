package outline

import "strings"

// This file reads the heads of SQL and of the settings languages.

// readSQL reads CREATE [OR REPLACE …] FUNCTION [IF NOT EXISTS] schema.name and its kin.
func readSQL(h *head) reading {
	const furthestKeyword = 12 // after MySQL's DEFINER clause
	r := reading{inside: unread}
	for i := 1; i < furthestKeyword && strings.EqualFold(h.word(0), "create"); i++ {
		switch strings.ToLower(h.word(i)) {
		case "function", "procedure", "proc", "trigger":
			r.kind = Function
		case "table", "view", "type", "policy":
			r.kind = Type
		case "index", "sequence":
			r.kind = Value
		default:
			continue
		}
		if i++; strings.EqualFold(h.word(i), "if") {
			i += 3 // IF NOT EXISTS
		}
		for h.kind(i+1) == '.' {
			i += 2
		}
		r.name = h.name(i)
		if h.kind(i) == '[' {
			r.name = h.wordIn(i)
		}
		break
	}
	return r
}

// readHCL reads a top-level block such as resource "type" "name".
func readHCL(h *head) reading {
	switch last := len(h.tokens) - 1; {
	case h.depth > 0:
		return reading{inside: inLiteral}
	case h.kind(last) != '{' || last < 2 || h.kind(1) == '=':
		return reading{label: h.word(0), inside: inLiteral}
	default:
		return reading{name: h.name(last - 1), owner: h.name(last - 2).text, kind: Type, inside: unread}
	}
}

// readYAML labels an entry with its key, or an item of a list with its name or id.
func readYAML(h *head) reading {
	r := reading{inside: inLiteral}
	line := h.text[h.whole.start:lineEnd(h.text[:h.whole.end], h.whole.start)]
	if key, value, ok := strings.Cut(line, ":"); !ok {
		return r
	} else if key == "- name" || key == "- id" {
		r.label, _, _ = strings.Cut(value, " #")
	} else if !strings.HasPrefix(key, "- ") {
		r.label = key
	}
	if r.label = strings.Trim(r.label, ` "'`); len(r.label) > maxLabelBytes {
		r.label = ""
	}
	return r
}

func readMake(h *head) reading {
	switch first := h.word(0); {
	case first == "define":
		return reading{name: h.name(1), kind: Function, inside: unread}
	case h.kind(1) == '=' || h.kind(1) == '?' && h.kind(2) == '=':
		return reading{name: h.name(0), kind: Value, inside: unread}
	case h.find(1, ':') > 0 && h.find(1, '=') < 0 && h.multiline && first != "" && first[0] != '.' && first[0] != '$':
		return reading{name: h.name(0), kind: Function, inside: unread}
	}
	return reading{inside: unread}
}
