package flow

import (
	"fmt"
	"math"
	"math/big"
	"slices"

	"github.com/expr-lang/expr/ast"
)

const maxWorlds = 1 << 12

// A world is one case that conditions can tell apart: a value for each term that
// they compare with a literal, and true or false for whatever else they test. Every
// real case behaves as some world does, so what no world allows cannot happen.
//
// worlds numbers them, with a digit for each term. A set of worlds is a [big.Int]
// with a bit for each, so that a test is worked out for all at once.
type worlds struct {
	count   int
	samples map[string][]any // the values of a term
	stride  map[string]int   // how many worlds in a row have the same one
}

// first is the set of the first n worlds.
func first(n int) *big.Int {
	set := new(big.Int).SetBit(new(big.Int), n, 1)
	return set.Sub(set, big.NewInt(1))
}

// meeting is the set of worlds in which all the conditions hold.
func (w worlds) meeting(conditions ...*condition) *big.Int {
	set := first(w.count)
	for _, c := range conditions {
		if c != nil {
			set.And(set, c.met(w))
		}
	}
	return set
}

// passing is the set of worlds that pass a test. It may have bits past the last world.
func (w worlds) passing(t test) *big.Int {
	samples, stride := w.samples[t.term], w.stride[t.term]
	set, row, moved := new(big.Int), first(stride), new(big.Int)
	for i, value := range samples {
		if t.passes(value) {
			set.Or(set, moved.Lsh(row, uint(i*stride)))
		}
	}
	for period := stride * len(samples); period < w.count; period *= 2 {
		set.Or(set, moved.Lsh(set, uint(period)))
	}
	return set
}

// test is "term operator literal". Whatever has another form is the term of "term == true".
type test struct {
	term, operator string
	literal        any
	whole          bool // the term is a length
}

// split notes the tests of an expression, and returns what works it out from them.
func (c *condition) split(node ast.Node) func(worlds) *big.Int {
	switch node := node.(type) {
	case *ast.UnaryNode:
		if node.Operator == "not" || node.Operator == "!" {
			inner := c.split(node.Node)
			return func(w worlds) *big.Int { return new(big.Int).Xor(inner(w), first(w.count)) }
		}
	case *ast.BinaryNode:
		switch node.Operator {
		case "and", "&&":
			left, right := c.split(node.Left), c.split(node.Right)
			return func(w worlds) *big.Int { return new(big.Int).And(left(w), right(w)) }
		case "or", "||":
			left, right := c.split(node.Left), c.split(node.Right)
			return func(w worlds) *big.Int { return new(big.Int).Or(left(w), right(w)) }
		}
	}
	t := testOf(node)
	c.tests = append(c.tests, t)
	return func(w worlds) *big.Int { return w.passing(t) }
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

func (t test) passes(value any) bool {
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

// worldsOf gives every world of these conditions.
func worldsOf(conditions []*condition) (worlds, error) {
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
				return worlds{}, fmt.Errorf("the conditions make over %d cases; have a read-only tool work some of them out", maxWorlds)
			}
		}
	}
	w := worlds{count: 1, samples: samples, stride: map[string]int{}}
	for _, term := range sortedKeys(samples) {
		w.stride[term], w.count = w.count, w.count*len(samples[term])
	}
	return w, nil
}

// possible reports whether all of some conditions can hold while none of some others does.
func possible(all, none []*condition) (bool, error) {
	if slices.Contains(none, nil) {
		return false, nil
	}
	w, err := worldsOf(slices.Concat(all, none))
	if err != nil {
		return false, err
	}
	set := w.meeting(all...)
	for _, c := range none {
		set.AndNot(set, c.met(w))
	}
	return set.Sign() != 0, nil
}
