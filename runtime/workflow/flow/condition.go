package flow

import (
	"cmp"
	"errors"
	"fmt"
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

	formula formula          // stands for the program when paths are worked out
	samples map[string][]any // the values to try for each of the formula's terms
}

func (c *condition) sources() []*step {
	if c == nil {
		return nil
	}
	return c.reads
}

func (c *condition) holds(values object) (bool, error) {
	if c == nil {
		return true, nil
	}
	result, err := expr.Run(c.program, values)
	if err != nil {
		return false, fmt.Errorf("the condition %q could not be decided: %w", c.text, err)
	}
	return result == true, nil
}

// nodeList collects the nodes of a tree, children first.
type nodeList []ast.Node

func (list *nodeList) Visit(node *ast.Node) { *list = append(*list, *node) }

// condition compiles an expression over the names that are known at this point.
func (l *loader) condition(text string, at yamlfile.Place) (*condition, error) {
	if len(text) > maxConditionBytes {
		return nil, at.Errorf("a condition can have %d characters at most", maxConditionBytes)
	}
	tree, err := parser.Parse(text)
	if err != nil {
		return nil, exprError(err, text, at)
	}
	var nodes nodeList
	ast.Walk(&tree.Node, &nodes)
	c, env := &condition{text: text, samples: map[string][]any{}}, types.Map{}
	for _, node := range nodes {
		if err := l.checkNode(node, at); err != nil {
			return nil, err
		}
		if name, ok := node.(*ast.IdentifierNode); ok {
			from := l.known[name.Value]
			c.reads = append(c.reads, from)
			env[name.Value] = typeOf(from.zero())
		}
	}
	c.program, err = expr.Compile(text, expr.Env(env), expr.AsBool(), expr.Optimize(false))
	if err != nil {
		return nil, exprError(err, text, at)
	}
	for _, node := range nodes {
		if binary, ok := node.(*ast.BinaryNode); ok && slices.Contains([]string{"==", "!=", "in"}, binary.Operator) {
			if err := cmp.Or(l.checkLiterals(binary.Left, binary.Right, at), l.checkLiterals(binary.Right, binary.Left, at)); err != nil {
				return nil, err
			}
		}
	}
	c.formula = formulaOf(tree.Node, c.samples)
	return c, nil
}

// exprError puts the library's complaint in the words of a skill's types.
func exprError(err error, text string, at yamlfile.Place) error {
	message := err.Error()
	if fault, ok := errors.AsType[*file.Error](err); ok {
		message = fault.Message
	}
	plain := strings.NewReplacer("float64", "number", "string", "text", " int", " number", "bool", "yesno")
	return at.Errorf("in the condition %q: %s", text, plain.Replace(message))
}

// checkNode allows only known names, values, operators and len.
func (l *loader) checkNode(node ast.Node, at yamlfile.Place) error {
	switch node := node.(type) {
	case *ast.IntegerNode, *ast.FloatNode, *ast.StringNode, *ast.BoolNode, *ast.ArrayNode, *ast.UnaryNode:
		return nil
	case *ast.IdentifierNode:
		from, err := l.lookUp(node.Value, at)
		if err == nil && from.isSecret() {
			return at.Errorf("a condition cannot read the secret %s; use pattern, or have a read-only tool check it", from.name)
		}
		return err
	case *ast.MemberNode:
		_, _, err := l.resolve(node.String(), at)
		return err
	case *ast.BinaryNode:
		if node.Operator == ".." {
			return at.Errorf("a condition has no ranges; compare with < and >")
		}
		return nil
	case *ast.BuiltinNode:
		if node.Name == "len" {
			return nil
		}
	}
	return at.Errorf("a condition cannot hold %s; it has names, values, operators and len", node)
}

// checkLiterals refuses to compare a name with what it can never be, which would quietly remove a gate.
func (l *loader) checkLiterals(name, other ast.Node, at yamlfile.Place) error {
	from, kind, err := l.resolve(name.String(), at)
	if err != nil {
		return nil // it is no name
	}
	literals := []ast.Node{other}
	if array, ok := other.(*ast.ArrayNode); ok {
		literals = array.Nodes
	}
	for _, node := range literals {
		word, isText := literal(node).(string)
		if literal(node) != nil && (isText == (kind == numberType) || kind == yesNoType) {
			return at.Errorf("%s is of the type %s, and cannot be compared with %s", name, kind, node)
		} else if word != "" && from.Choices != nil && !slices.Contains(from.Choices, word) {
			return at.Errorf("%s is never %q; %s", from.name, word, yamlfile.Suggest(word, from.Choices))
		}
	}
	return nil
}

// typeOf is [types.TypeOf], but gives each field of an object a type of its own.
func typeOf(value any) types.Type {
	fields, ok := value.(object)
	if !ok {
		return types.TypeOf(value)
	}
	typed := types.Map{}
	for name, field := range fields {
		typed[name] = types.TypeOf(field)
	}
	return typed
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
