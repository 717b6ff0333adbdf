// Package expression compiles and evaluates CEL over JSON. An evaluation is deterministic, and bounded in time and memory.
package expression

import (
	"errors"
	"fmt"
	"maps"
	"runtime"
	"slices"
	"strings"
	"sync"
	"weak"

	"github.com/google/cel-go/cel"
	"github.com/google/cel-go/common/ast"
)

// The variables of an expression.
const (
	Self     = "self"
	Inputs   = "inputs"
	Resource = "resource"
	Reply    = "reply"
)

// Program is a compiled expression. It is safe for concurrent use.
type Program struct {
	program cel.Program
	source  *ast.SourceInfo
	nodes   uint64
	// variables and inputs are those that the text reads, and fields all the names that follow a dot in it.
	variables, inputs, fields []string
}

// compiled maps a text to a weak.Pointer[Program]. A fleet repeats a few expressions many times, and each takes some 15 KB.
var compiled sync.Map

// Compile shares one Program among all who hold the same text. It refuses one that is past the budget before it checks its types.
func (b *Budget) Compile(text string) (*Program, error) {
	if known, ok := compiled.Load(text); ok {
		if p := known.(weak.Pointer[Program]).Value(); p != nil {
			if err := b.spendNodes(p.nodes); err != nil {
				return nil, err
			}
			return p, nil
		}
	}
	p, err := compile(text, b)
	if errors.Is(err, errTooManyNodes) {
		return nil, err
	} else if err != nil {
		return nil, fmt.Errorf("does not compile: %w", err)
	}
	pointer := weak.Make(p)
	compiled.Store(text, pointer)
	runtime.AddCleanup(p, func(text string) { compiled.CompareAndDelete(text, pointer) }, text)
	return p, nil
}

func compile(text string, budget *Budget) (*Program, error) {
	env, err := environment()
	if err != nil {
		return nil, err
	}
	parsed, issues := env.Parse(text)
	if issues.Err() != nil {
		return nil, firstOf(issues)
	}
	nodes := uint64(len(nodesOf(parsed.NativeRep())))
	if nodes > maxNodes {
		return nil, fmt.Errorf("it has more than %d values and operations", maxNodes)
	}
	if err := budget.spendNodes(nodes); err != nil {
		return nil, err
	}
	checked, issues := env.Check(parsed)
	if issues.Err() != nil {
		return nil, firstOf(issues)
	}
	p := &Program{source: checked.NativeRep().SourceInfo(), nodes: nodes}
	if err := p.findNames(checked.NativeRep()); err != nil {
		return nil, err
	}
	p.program, err = env.Program(checked, cel.CostTracking(costBySize{}), cel.CostLimit(maxCost))
	return p, err
}

func nodesOf(tree *ast.AST) []ast.NavigableExpr {
	return ast.MatchDescendants(ast.NavigateAST(tree), ast.AllMatcher())
}

// findNames allows inputs only as inputs.NAME, so that it is known beforehand whether the result derives from a secret.
func (p *Program) findNames(tree *ast.AST) error {
	for _, node := range nodesOf(tree) {
		if node.Kind() == ast.SelectKind {
			p.fields = append(p.fields, node.AsSelect().FieldName())
		}
		if node.Kind() != ast.IdentKind {
			continue
		}
		name := strings.TrimPrefix(node.AsIdent(), ".") // A leading dot reaches past a macro's variable of the same name.
		p.variables = append(p.variables, name)
		var field string
		if parent, ok := node.Parent(); ok && parent.Kind() == ast.SelectKind {
			field = parent.AsSelect().FieldName()
		}
		switch at := position(p.source.GetStartLocation(node.ID())); {
		case name == Inputs && field == "":
			return errors.New("inputs can only be read as inputs.NAME" + at)
		case name == Inputs && !slices.Contains(p.inputs, field):
			p.inputs = append(p.inputs, field)
		case name == Self && field != "" && (Address{}).fields()[field] == nil:
			return fmt.Errorf("self has no field %s, only id, name, parentId, resourceGroup and subscriptionId%s", field, at)
		}
	}
	return nil
}

// Reads reports whether the expression names a variable.
func (p *Program) Reads(variable string) bool { return slices.Contains(p.variables, variable) }

// Inputs returns each NAME of inputs.NAME once. Do not change the result.
func (p *Program) Inputs() []string { return p.inputs }

// Address is the variable self. A field that is empty cannot be read.
type Address struct{ ID, Name, ParentID, ResourceGroup, SubscriptionID string }

func (a Address) fields() map[string]any {
	return map[string]any{"id": a.ID, "name": a.Name, "parentId": a.ParentID, "resourceGroup": a.ResourceGroup, "subscriptionId": a.SubscriptionID}
}

// Values are those of the variables. All but Self are trees as jsonutil.Decode gives them.
type Values struct {
	Self            Address
	Inputs          map[string]any
	Resource, Reply any
}

// Eval returns a tree that jsonutil.Encode takes. Its errors quote nothing but the expression's own text.
func (p *Program) Eval(values Values, budget *Budget) (any, error) {
	self := values.Self.fields()
	maps.DeleteFunc(self, func(_ string, value any) bool { return value == "" })
	variables := map[string]any{Self: self, Inputs: values.Inputs, Resource: values.Resource, Reply: values.Reply}
	result, details, err := p.program.Eval(variables)
	if err != nil {
		return nil, p.explain(err)
	}
	if budget.cost += *details.ActualCost(); budget.cost > maxCost {
		return nil, fmt.Errorf("%w, with those before it", errTooCostly)
	}
	if sizeOf(result) > maxBytes {
		return nil, errTooLarge
	}
	return toJSON(result)
}
