package flow

import (
	"cmp"
	"errors"
	"fmt"
	"math/big"
	"slices"
	"strings"

	"github.com/expr-lang/expr"
	"github.com/expr-lang/expr/ast"
	"github.com/expr-lang/expr/file"
	"github.com/expr-lang/expr/parser"
	"github.com/expr-lang/expr/types"
	"github.com/expr-lang/expr/vm"

	"canvass/internal/yamlfile"
)

const maxConditionBytes = 1000

// condition is an expression that is true or false. A nil one always holds.
type condition struct {
	text    string
	program *vm.Program
	reads   []*step

	tests []test                // what its and, or and not join
	met   func(worlds) *big.Int // where it holds, by the answers to those
}

type visitor func(ast.Node)

func (v visitor) Visit(node *ast.Node) { v(*node) }

// condition compiles an expression over the names that are known at this point.
func (l *loader) condition(text string, at yamlfile.Place) (*condition, error) {
	if len(text) > maxConditionBytes {
		return nil, at.Errorf("a condition can have %d characters at most", maxConditionBytes)
	}
	unreadable := func(err error) error {
		if fault, ok := errors.AsType[*file.Error](err); ok {
			err = errors.New(fault.Message)
		}
		plain := strings.NewReplacer("float64", "number", "string", "text", " int", " number", "bool", "yesno")
		return at.Errorf("in the condition %q: %s", text, plain.Replace(err.Error()))
	}
	tree, err := parser.Parse(text)
	if err != nil {
		return nil, unreadable(err)
	}
	c, env := &condition{text: text}, types.Map{}
	ast.Walk(&tree.Node, visitor(func(node ast.Node) {
		switch node := node.(type) {
		case *ast.IdentifierNode:
			from, unknown := l.source(node.Value, at)
			err = cmp.Or(err, unknown)
			if unknown == nil {
				c.reads, env[node.Value] = append(c.reads, from), from.exprType()
			}
		case *ast.MemberNode:
			_, _, unknown := l.read(node.String(), at)
			err = cmp.Or(err, unknown)
		case *ast.BinaryNode:
			if node.Operator == ".." {
				err = cmp.Or(err, at.Errorf("a condition has no ranges; compare with < and >"))
			}
		case *ast.IntegerNode, *ast.FloatNode, *ast.StringNode, *ast.BoolNode, *ast.ArrayNode, *ast.UnaryNode:
		default:
			if builtin, ok := node.(*ast.BuiltinNode); !ok || builtin.Name != "len" {
				err = cmp.Or(err, at.Errorf("a condition cannot hold %s; it has names, values, operators and len", node))
			}
		}
	}))
	if i := slices.IndexFunc(c.reads, (*step).isSecret); err == nil && i >= 0 {
		err = at.Errorf("a condition cannot read the secret %s; use pattern, or have a read-only tool check it", c.reads[i].name)
	}
	if err != nil {
		return nil, err
	}
	if c.program, err = expr.Compile(text, expr.Env(env), expr.AsBool(), expr.Optimize(false)); err != nil {
		return nil, unreadable(err)
	}
	ast.Walk(&tree.Node, visitor(func(node ast.Node) { err = cmp.Or(err, l.checkLiterals(node, at)) }))
	c.met = c.split(tree.Node)
	return c, err
}

// checkLiterals refuses a comparison that can never hold, which would quietly remove a gate.
func (l *loader) checkLiterals(node ast.Node, at yamlfile.Place) error {
	binary, ok := node.(*ast.BinaryNode)
	if !ok || !slices.Contains([]string{"==", "!=", "in"}, binary.Operator) {
		return nil
	}
	for _, sides := range [][2]ast.Node{{binary.Left, binary.Right}, {binary.Right, binary.Left}} {
		from, kind, err := l.read(sides[0].String(), at)
		if err != nil {
			continue // it is no name
		}
		literals := []ast.Node{sides[1]}
		if array, ok := sides[1].(*ast.ArrayNode); ok {
			literals = array.Nodes
		}
		for _, node := range literals {
			word, isText := literal(node).(string)
			if literal(node) != nil && (isText == (kind == Number) || kind == YesNo) {
				return at.Errorf("%s is of the type %s, and cannot be compared with %s", sides[0], kind, node)
			} else if isText && word != "" && from.Choices != nil && !slices.Contains(from.Choices, word) {
				return at.Errorf("%s is never %q; %s", from.name, word, yamlfile.Suggest(word, from.Choices))
			}
		}
	}
	return nil
}

func (s *step) exprType() types.Type {
	if s.fields() == nil {
		return types.TypeOf(s.kind.zero())
	}
	fields := types.Map{}
	for name, kind := range s.fields() {
		fields[name] = types.TypeOf(kind.zero())
	}
	return fields
}

func (c *condition) holds(values map[string]any) (bool, error) {
	if c == nil {
		return true, nil
	}
	result, err := expr.Run(c.program, values)
	if err != nil {
		return false, fmt.Errorf("the condition %q could not be decided: %w", c.text, err)
	}
	return result == true, nil
}

// literal is the number or the text that a node spells out, or nil.
func literal(node ast.Node) any {
	switch node := node.(type) {
	case *ast.IntegerNode:
		return float64(node.Value)
	case *ast.FloatNode:
		return node.Value
	case *ast.StringNode:
		return node.Value
	}
	return nil
}

func (c *condition) sources() []*step {
	if c == nil {
		return nil
	}
	return c.reads
}
