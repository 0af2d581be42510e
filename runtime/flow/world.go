package flow

import (
	"fmt"
	"iter"
	"math"
	"slices"

	"github.com/expr-lang/expr/ast"
)

const maxWorlds = 1 << 12

// A world is one case that conditions can tell apart: a value for each term that
// they compare with a literal, and true or false for whatever else they test. Every
// real case behaves as some world does, so what no world allows cannot happen.
type world map[string]any

func (w world) meets(c *condition) bool { return c == nil || c.met(w) }

// test is "term operator literal". Whatever has another form is the term of "term == true".
type test struct {
	term, operator string
	literal        any
	whole          bool // the term is a length
}

// split notes the tests of an expression, and returns what works it out from them.
func (c *condition) split(node ast.Node) func(world) bool {
	switch node := node.(type) {
	case *ast.UnaryNode:
		if node.Operator == "not" || node.Operator == "!" {
			inner := c.split(node.Node)
			return func(w world) bool { return !inner(w) }
		}
	case *ast.BinaryNode:
		switch node.Operator {
		case "and", "&&":
			left, right := c.split(node.Left), c.split(node.Right)
			return func(w world) bool { return left(w) && right(w) }
		case "or", "||":
			left, right := c.split(node.Left), c.split(node.Right)
			return func(w world) bool { return left(w) || right(w) }
		}
	}
	t := testOf(node)
	c.tests = append(c.tests, t)
	return t.passes
}

func testOf(node ast.Node) test {
	if binary, ok := node.(*ast.BinaryNode); ok {
		value := literal(binary.Right)
		_, isNumber := value.(float64)
		_, isLength := binary.Left.(*ast.BuiltinNode) // len is the only one
		equates := value != nil && slices.Contains([]string{"==", "!="}, binary.Operator)
		orders := isNumber && slices.Contains([]string{"<", "<=", ">", ">="}, binary.Operator)
		if equates || orders {
			return test{binary.Left.String(), binary.Operator, value, isLength}
		}
	}
	return test{term: node.String(), operator: "==", literal: true}
}

func (t test) passes(w world) bool {
	value := w[t.term]
	number, _ := value.(float64)
	bound, _ := t.literal.(float64)
	switch t.operator {
	case "<":
		return number < bound
	case "<=":
		return number <= bound
	case ">":
		return number > bound
	case ">=":
		return number >= bound
	case "!=":
		return value != t.literal
	}
	return value == t.literal
}

// samples are values of the term that between them give every answer to the test.
func (t test) samples() []any {
	switch value := t.literal.(type) {
	case float64:
		if t.whole {
			return []any{max(0, math.Ceil(value)-1), math.Floor(value), math.Floor(value) + 1}
		}
		return []any{math.Nextafter(value, math.Inf(-1)), value, math.Nextafter(value, math.Inf(1))}
	case string:
		return []any{value, "\x00 any other text"}
	}
	return []any{true, false}
}

// worlds gives every world of these conditions.
func worlds(conditions []*condition) (iter.Seq[world], error) {
	samples, count := map[string][]any{}, 1
	for _, c := range conditions {
		if c == nil {
			continue
		}
		for _, t := range c.tests {
			known := samples[t.term]
			count /= max(1, len(known))
			for _, sample := range t.samples() {
				if !slices.Contains(known, sample) {
					known = append(known, sample)
				}
			}
			samples[t.term], count = known, count*len(known)
			if count > maxWorlds {
				return nil, fmt.Errorf("the conditions make over %d cases; have a read-only tool work some of them out", maxWorlds)
			}
		}
	}
	return func(yield func(world) bool) {
		w, terms := world{}, sortedKeys(samples)
		for n := range count {
			for _, term := range terms {
				w[term], n = samples[term][n%len(samples[term])], n/len(samples[term])
			}
			if !yield(w) {
				return
			}
		}
	}, nil
}

// possible reports whether all of some conditions can hold while none of some others does.
func possible(all, none []*condition) (bool, error) {
	if slices.Contains(none, nil) {
		return false, nil
	}
	each, err := worlds(slices.Concat(all, none))
	if err != nil {
		return false, err
	}
	for w := range each {
		if w.meetsAll(all) && !slices.ContainsFunc(none, w.meets) {
			return true, nil
		}
	}
	return false, nil
}

func (w world) meetsAll(conditions []*condition) bool {
	return !slices.ContainsFunc(conditions, func(c *condition) bool { return !w.meets(c) })
}
