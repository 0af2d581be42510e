package flow

// This file works out, with no values at hand, which paths a flow can take. It tries
// sample values for each term that the conditions compare with a literal, and true and
// false for whatever else they test. Each combination is a case. Every real run behaves
// as some case does, so what no case allows cannot happen.

import (
	"fmt"
	"math"
	"math/big"
	"slices"

	"github.com/expr-lang/expr/ast"
)

const maxCases = 1 << 12

// truthTable has a row for each case. A column is a [big.Int] with a bit for each row,
// since a large flow has too many pairs of conditions to go through row by row.
type truthTable struct {
	rows    int
	samples map[string][]any // by term
	stride  map[string]int   // how many rows in a run have the same value of a term
}

func newTruthTable(conditions []*condition) (truthTable, error) {
	t := truthTable{1, map[string][]any{}, map[string]int{}}
	for _, c := range conditions {
		for term, values := range c.samples {
			t.samples[term] = append(t.samples[term], values...)
		}
	}
	for _, term := range sortedKeys(t.samples) {
		t.samples[term], t.stride[term] = distinct(t.samples[term]), t.rows
		t.rows *= len(t.samples[term])
		if t.rows > maxCases {
			return t, fmt.Errorf("the conditions make over %d cases; have a read-only tool work some of them out", maxCases)
		}
	}
	return t, nil
}

// ones has the first n bits set.
func ones(n int) *big.Int {
	one := big.NewInt(1)
	return new(big.Int).Sub(new(big.Int).Lsh(one, uint(n)), one)
}

// where is the column of "term operator bound". It may have bits past the last row.
func (t truthTable) where(term, operator string, bound any) *big.Int {
	column, stride := new(big.Int), t.stride[term]
	for i, value := range t.samples[term] {
		if compare(value, operator, bound) {
			column.Or(column, new(big.Int).Lsh(ones(stride), uint(i*stride)))
		}
	}
	for period := stride * len(t.samples[term]); period < t.rows; period *= 2 {
		column.Or(column, new(big.Int).Lsh(column, uint(period)))
	}
	return column
}

// formula gives a condition's column.
type formula func(truthTable) *big.Int

// formulaOf takes an expression apart at its and, or and not. It adds to samples the
// values that between them give every outcome of each test.
func formulaOf(node ast.Node, samples map[string][]any) formula {
	if not, ok := node.(*ast.UnaryNode); ok && (not.Operator == "not" || not.Operator == "!") {
		inner := formulaOf(not.Node, samples)
		return func(t truthTable) *big.Int { return new(big.Int).Not(inner(t)) }
	}
	if binary, ok := node.(*ast.BinaryNode); ok {
		switch binary.Operator {
		case "and", "&&":
			left, right := formulaOf(binary.Left, samples), formulaOf(binary.Right, samples)
			return func(t truthTable) *big.Int { return new(big.Int).And(left(t), right(t)) }
		case "or", "||":
			left, right := formulaOf(binary.Left, samples), formulaOf(binary.Right, samples)
			return func(t truthTable) *big.Int { return new(big.Int).Or(left(t), right(t)) }
		case "==", "!=", "<", "<=", ">", ">=":
			bound := literal(binary.Right)
			_, isNumber := bound.(float64)
			if isNumber || bound != nil && (binary.Operator == "==" || binary.Operator == "!=") {
				term := binary.Left.String()
				_, isLength := binary.Left.(*ast.BuiltinNode) // len is the only one
				samples[term] = append(samples[term], around(bound, isLength)...)
				return func(t truthTable) *big.Int { return t.where(term, binary.Operator, bound) }
			}
		}
	}
	term := node.String()
	samples[term] = append(samples[term], true, false)
	return func(t truthTable) *big.Int { return t.where(term, "==", true) }
}

// compare works out "value operator bound". Only numbers are ordered.
func compare(value any, operator string, bound any) bool {
	number, _ := value.(float64)
	limit, _ := bound.(float64)
	switch operator {
	case "<":
		return number < limit
	case "<=":
		return number <= limit
	case ">":
		return number > limit
	case ">=":
		return number >= limit
	case "!=":
		return value != bound
	}
	return value == bound
}

// around gives a literal and its nearest neighbours, which are whole for a length.
func around(bound any, whole bool) []any {
	switch n, isNumber := bound.(float64); {
	case !isNumber:
		return []any{bound, "\x00 any other text"}
	case whole:
		return []any{max(0, math.Ceil(n)-1), math.Floor(n), math.Floor(n) + 1}
	default:
		return []any{math.Nextafter(n, math.Inf(-1)), n, math.Nextafter(n, math.Inf(1))}
	}
}

// implies reports whether, in every case in which all the guards hold, one of the others does.
func implies(guards []*condition, others ...*condition) (bool, error) {
	if slices.Contains(others, nil) {
		return true, nil
	}
	t, err := newTruthTable(slices.Concat(guards, others))
	if err != nil {
		return false, err
	}
	exceptions := ones(t.rows)
	for _, guard := range guards {
		exceptions.And(exceptions, guard.formula(t))
	}
	for _, other := range others {
		exceptions.AndNot(exceptions, other.formula(t))
	}
	return exceptions.Sign() == 0, nil
}
