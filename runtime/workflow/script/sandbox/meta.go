package sandbox

import (
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/dop251/goja/ast"
	"github.com/dop251/goja/file"
	"github.com/dop251/goja/token"

	"canvass/internal/yamlfile"
	"canvass/runtime/agent"
	"canvass/runtime/workflow"
)

// readMeta reads the first statement without running it. Fields that only serve
// display are dropped if they are ill-shaped; a limit never is.
func (s *script) readMeta(tree *ast.Program, at file.Idx) error {
	literal := metaLiteral(statements(tree))
	if literal == nil {
		return s.errorAt(at, wantMeta)
	}
	value, err := s.constant(literal)
	if err != nil {
		return err
	}
	fields := value.(map[string]any)
	text := func(object map[string]any, key string) string {
		value, _ := object[key].(string)
		return strings.TrimSpace(value)
	}
	s.meta = workflow.Meta{Name: text(fields, "name"), Description: text(fields, "description"), WhenToUse: text(fields, "whenToUse")}
	if s.meta.Description == "" {
		return s.errorAt(at, "meta needs a description: a line that says what the workflow does")
	}
	phases, _ := fields["phases"].([]any)
	for _, item := range phases {
		if phase, _ := item.(map[string]any); text(phase, "title") != "" {
			s.meta.Phases = append(s.meta.Phases, workflow.Phase{Title: text(phase, "title"), Detail: text(phase, "detail")})
		}
	}
	s.permission = agent.Shell
	if fields["permission"] == nil {
		s.meta.Writes, s.meta.TakesGrant = asksToWrite(s.text), true
	} else if err := s.permission.UnmarshalText([]byte(text(fields, "permission"))); err != nil {
		return s.errorAt(at, "meta.permission: %v", err)
	} else {
		s.meta.Writes = s.permission > agent.Read
	}
	return s.readBudget(fields["budget"], at)
}

// asksToWrite informs a reviewer, and guards nothing: only the user's grant does.
func asksToWrite(text string) bool {
	return (strings.Contains(text, "isolation") || strings.Contains(text, "permission")) &&
		regexp.MustCompile("(isolation|permission)['\"]?\\s*:\\s*['\"`](worktree|edit|shell)").MatchString(text)
}

func metaLiteral(body []ast.Statement) *ast.ObjectLiteral {
	if len(body) == 0 {
		return nil
	}
	declaration, ok := body[0].(*ast.LexicalDeclaration)
	if !ok || declaration.Token != token.CONST || len(declaration.List) != 1 {
		return nil
	}
	if name, ok := declaration.List[0].Target.(*ast.Identifier); !ok || name.Name != "meta" {
		return nil
	}
	literal, _ := declaration.List[0].Initializer.(*ast.ObjectLiteral)
	return literal
}

func (s *script) readBudget(value any, at file.Idx) error {
	fields, ok := value.(map[string]any)
	if !ok && value != nil {
		return s.errorAt(at, "meta.budget is an object, such as { agents: 60, usd: 5 }")
	}
	for _, key := range slices.Sorted(maps.Keys(fields)) {
		amount, ok := fields[key].(float64)
		if !ok || amount < 0 {
			return s.errorAt(at, "meta.budget.%s must be a number, 0 or more", key)
		}
		switch budget := &s.meta.Budget; key {
		case "agents":
			budget.Agents = new(int(min(amount, 1e9)))
		case "tokens":
			budget.Tokens = new(int64(min(amount, 1e18)))
		case "usd":
			budget.USD = new(min(amount, 1e18))
		case "minutes":
			budget.Minutes = new(min(amount, 1e18))
		default:
			return s.errorAt(at, "meta.budget has no %q; %s", key, yamlfile.Suggest(key, []string{"agents", "tokens", "usd", "minutes"}))
		}
	}
	return nil
}

// constant is the value of a literal, in JSON's types.
func (s *script) constant(node ast.Expression) (any, error) {
	switch node := node.(type) {
	case nil, *ast.NullLiteral:
		return nil, nil
	case *ast.BooleanLiteral:
		return node.Value, nil
	case *ast.StringLiteral:
		return node.Value.String(), nil
	case *ast.NumberLiteral:
		if whole, ok := node.Value.(int64); ok {
			return float64(whole), nil
		}
		return node.Value, nil
	case *ast.TemplateLiteral:
		if node.Tag == nil && len(node.Expressions) == 0 {
			return node.Elements[0].Parsed.String(), nil
		}
	case *ast.UnaryExpression:
		operand, _ := s.constant(node.Operand)
		if number, ok := operand.(float64); ok && node.Operator == token.MINUS {
			return -number, nil
		} else if ok && node.Operator == token.PLUS {
			return number, nil
		}
	case *ast.ArrayLiteral:
		items := make([]any, len(node.Value))
		for i, item := range node.Value {
			var err error
			if items[i], err = s.constant(item); err != nil {
				return nil, err
			}
		}
		return items, nil
	case *ast.ObjectLiteral:
		return s.constantObject(node)
	}
	return nil, s.errorAt(node.Idx0(), notConstant)
}

const notConstant = "meta is read without running the script, so it holds only plain values: no names, calls, spreads, + or ${}"

func (s *script) constantObject(node *ast.ObjectLiteral) (any, error) {
	fields := map[string]any{}
	for _, member := range node.Value {
		property, ok := member.(*ast.PropertyKeyed)
		if !ok || property.Computed || property.Kind != ast.PropertyKindValue {
			return nil, s.errorAt(member.Idx0(), notConstant)
		}
		written, err := s.constant(property.Key)
		if err != nil {
			return nil, err
		}
		key, _ := written.(string)
		if key == "__proto__" || key == "constructor" || key == "prototype" {
			return nil, s.errorAt(member.Idx0(), "meta cannot have the key %s", key)
		}
		if fields[key], err = s.constant(property.Value); err != nil {
			return nil, err
		}
	}
	return fields, nil
}
