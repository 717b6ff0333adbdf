package expression

import (
	"cmp"
	"slices"
	"strings"

	"github.com/google/cel-go/cel"
	"github.com/google/cel-go/common"
	"github.com/google/cel-go/common/ast"
	"github.com/google/cel-go/common/functions"
	"github.com/google/cel-go/common/operators"
	"github.com/google/cel-go/common/overloads"
	"github.com/google/cel-go/common/types"
	"github.com/google/cel-go/common/types/ref"
	"github.com/google/cel-go/common/types/traits"
)

const (
	// maxCost is for one expression, and for all of a Budget. It is in CEL's units:
	// about one for each operation, and one for each bytesPerCost that it handles.
	maxCost      = 100_000
	bytesPerCost = 10
	// maxBytes limits the result, and what goes into and comes out of a macro, as sizeOf counts.
	maxBytes = 256 << 10
	// maxComparisons limits a search for one text in another.
	maxComparisons = 64 << 20
	// maxDepth and maxNodes limit the syntax tree. Checking its types takes far more than linear time, and has no cost limit.
	maxDepth = 40
	maxNodes = 1000
	// maxSharedNodes is for all expressions of a Budget.
	maxSharedNodes = 10 * maxNodes
)

// Budget limits several expressions together, each of which may be within its own limits. The zero Budget is unspent.
type Budget struct{ nodes, cost uint64 }

func (b *Budget) spendNodes(nodes uint64) error {
	if b.nodes += nodes; b.nodes > maxSharedNodes {
		return errTooManyNodes
	}
	return nil
}

// sizeOf counts the bytes of all strings, and a few for each value. It stops soon after maxBytes,
// since a list can hold another many times over at no cost.
func sizeOf(value ref.Val) int {
	size := 0
	var add func(ref.Val)
	add = func(value ref.Val) {
		size += 4
		switch value := value.(type) {
		case types.String:
			size += len(value)
		case types.Bytes:
			size += len(value)
		case *types.Optional:
			if value.HasValue() {
				add(value.GetValue())
			}
		case traits.Iterable:
			for items := value.Iterator(); size <= maxBytes && items.HasNext() == types.True; {
				item := items.Next()
				add(item)
				if members, ok := value.(traits.Mapper); ok {
					add(members.Get(item))
				}
			}
		}
	}
	add(value)
	return min(size, maxBytes+1) // Or the count would depend on the order of a map.
}

// costBySize charges a call for the data that it handles. CEL does that only where the types are known beforehand, as those of JSON are not.
type costBySize struct{}

func (costBySize) CallCost(function, _ string, args []ref.Val, result ref.Val) *uint64 {
	if function == overloads.Size && textOf(args[0]) == "" {
		return nil // It does not look at the elements.
	}
	if _, list := result.(traits.Lister); list && function == operators.Add {
		args = args[1:] // A macro appends to its result again and again.
	}
	size := len(textOf(result))
	for _, arg := range args {
		size = max(size, sizeOf(arg))
	}
	return new(uint64(1 + size/bytesPerCost))
}

// oversized tells, for the functions that can do far more work than their arguments are long, whether a call would.
// The cost limit comes too late for these, since it is checked after each call.
var oversized = map[string]func(args []ref.Val) bool{
	"indexOf":     longSearch,
	"lastIndexOf": longSearch,
	"format":      func(args []ref.Val) bool { return sizeOf(args[1]) > maxBytes },
	"replace": func(args []ref.Val) bool {
		return strings.Count(textOf(args[0]), textOf(args[1]))*len(textOf(args[2])) > maxBytes
	},
	"join": func(args []ref.Val) bool {
		length, _ := args[0].(traits.Lister).Size().(types.Int)
		return sizeOf(args[0])+int(length)*len(textOf(args[len(args)-1])) > maxBytes
	},
}

func longSearch(args []ref.Val) bool {
	return len(textOf(args[0]))*len(textOf(args[1])) > maxComparisons
}

// guardedFunctions declares those functions again, with the check in front.
func guardedFunctions(env *cel.Env) (options []cel.EnvOption, err error) {
	for name, tooMuch := range oversized {
		declaration := env.Functions()[name]
		bindings, err := declaration.Bindings()
		if err != nil {
			return nil, err
		}
		for _, overload := range declaration.OverloadDecls() {
			inner := bindings[slices.IndexFunc(bindings, func(b *functions.Overload) bool { return b.Operator == overload.ID() })]
			guarded := cel.FunctionBinding(func(args ...ref.Val) ref.Val {
				switch {
				case tooMuch(args):
					return types.WrapErr(errTooLarge)
				case inner.Unary != nil:
					return inner.Unary(args[0])
				case inner.Binary != nil:
					return inner.Binary(args[0], args[1])
				}
				return inner.Function(args...)
			})
			options = append(options, cel.Function(name, cel.MemberOverload(overload.ID(), overload.ArgTypes(), overload.ResultType(), guarded)))
		}
	}
	return options, nil
}

// These functions cannot be written in an expression.
const (
	boundedFunction = "@bounded"
	limitedFunction = "@limited"
)

// boundedMacros are the standard ones, with bounded around what each ranges over and what it gives.
// Only a macro binds a variable, so nothing else can double a value again and again.
func boundedMacros() []cel.EnvOption {
	var macros []cel.Macro
	for _, standard := range cel.StandardMacros {
		if !standard.IsReceiverStyle() {
			macros = append(macros, standard)
			continue
		}
		macros = append(macros, cel.ReceiverMacro(standard.Function(), standard.ArgCount(),
			func(build cel.MacroExprFactory, target ast.Expr, args []ast.Expr) (ast.Expr, *common.Error) {
				loop, err := standard.Expander()(build, build.NewCall(boundedFunction, target), args)
				if err != nil {
					return nil, err
				}
				return build.NewCall(boundedFunction, loop), nil
			}))
	}
	return []cel.EnvOption{
		cel.ClearMacros(), cel.Macros(macros...),
		// It drops the type, which a chain of macros could double again and again as well.
		cel.Function(boundedFunction, cel.Overload("bounded", []*cel.Type{cel.DynType}, cel.DynType, cel.UnaryBinding(bounded))),
	}
}

// limitedComparisons puts limited around what is compared, since a list that holds another many times over would take seconds.
func limitedComparisons() []cel.EnvOption {
	same := cel.TypeParamType("T")
	options := []cel.EnvOption{cel.Function(limitedFunction, cel.Overload("limited", []*cel.Type{same}, same, cel.UnaryBinding(limited)))}
	for _, operator := range []string{operators.Equals, operators.NotEquals, operators.In} {
		options = append(options, cel.Macros(cel.GlobalMacro(operator, 2, func(build cel.MacroExprFactory, _ ast.Expr, args []ast.Expr) (ast.Expr, *common.Error) {
			return build.NewCall(operator, args[0], build.NewCall(limitedFunction, args[1])), nil // A comparison ends with its shorter side.
		})))
	}
	return options
}

func limited(value ref.Val) ref.Val {
	if sizeOf(value) > maxBytes {
		return types.WrapErr(errTooLarge)
	}
	return value
}

// bounded also puts the keys of a map in order. Go's random order would change the result, and so cause a PUT, at every sync.
func bounded(value ref.Val) ref.Val {
	value = limited(value)
	if members, ok := value.(traits.Mapper); ok {
		return types.NewRefValList(jsonAdapter{}, sortedKeys(members))
	}
	return value
}

func sortedKeys(members traits.Mapper) (keys []ref.Val) {
	for all := members.Iterator(); all.HasNext() == types.True; {
		keys = append(keys, all.Next())
	}
	slices.SortFunc(keys, func(a, b ref.Val) int {
		if a.Type() == types.StringType && b.Type() == types.StringType {
			return strings.Compare(textOf(a), textOf(b))
		}
		return cmp.Or(strings.Compare(a.Type().TypeName(), b.Type().TypeName()), strings.Compare(types.Format(a), types.Format(b)))
	})
	return keys
}
