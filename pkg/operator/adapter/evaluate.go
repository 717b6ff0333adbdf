package adapter

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"

	"github.com/putless/putless/pkg/api/v1alpha1"
	"github.com/putless/putless/pkg/arm"
	"github.com/putless/putless/pkg/internal/weight"
	"github.com/putless/putless/pkg/operator/armresource"
	"github.com/putless/putless/pkg/operator/internal/expression"
	"github.com/putless/putless/pkg/reconciler"
)

// arguments are the inputs that one expression reads.
type arguments struct {
	values map[string]any
	// secret names the first that is a secret. secrets has the texts of those that no earlier expression of the evaluation has read.
	secret  string
	secrets []string
	// unknown says that one is a plan's stand-in.
	unknown bool
}

// evaluation is what the expressions of a name, of a body or of the exports share in one sync. The zero value is a new one.
type evaluation struct {
	budget expression.Budget
	// inputs are those that have been read, so that each is decoded once, and weight is that of them all.
	inputs map[string]argument
	weight weight.Weight
}

type argument struct {
	value  any
	secret bool
}

// argumentsFor resolves no other input, so one that only an export reads does not hold up the PUT.
func (a *adapter) argumentsFor(ctx context.Context, obj *v1alpha1.ARMResource, program *expression.Program, reads sourceReads, run *evaluation) (arguments, error) {
	args := arguments{values: make(map[string]any, len(program.Inputs()))}
	if run.inputs == nil {
		run.inputs = map[string]argument{}
	}
	for _, name := range program.Inputs() {
		in, known := run.inputs[name]
		if !known {
			value, secrets, err := a.readInput(ctx, obj, name, reads, run)
			if err != nil {
				return arguments{}, err
			}
			in, args.secrets = argument{value, len(secrets) > 0}, append(args.secrets, secrets...)
			run.inputs[name] = in
		}
		if in.secret && args.secret == "" {
			args.secret = name
		}
		args.values[name] = in.value
		args.unknown = args.unknown || a.standIn != "" && in.value == a.standIn
	}
	return args, nil
}

// readInput is resolve for an input, which it weighs before it decodes it.
func (a *adapter) readInput(ctx context.Context, obj *v1alpha1.ARMResource, name string, reads sourceReads, run *evaluation) (any, []string, error) {
	r, _ := armresource.InputNamed(&obj.Spec, name) // That was checked when it was compiled.
	value, secrets, err := a.resolve(ctx, obj, r, reads)
	raw, isJSON := value.(json.RawMessage)
	if !isJSON || err != nil {
		return value, secrets, err
	}
	run.weight = run.weight.Plus(weight.Of(raw))
	if err := run.weight.Check(weight.Reply); err != nil {
		return nil, nil, reconciler.Invalid(reasonInvalidValue, fmt.Errorf("%s: with this input, what the expressions read %w", r.Field(), err))
	}
	if err := makeRoom(ctx, run.weight); err != nil {
		return nil, nil, err
	}
	value, err = armresource.DecodeReply(raw)
	return value, secrets, err
}

// computeValue evaluates an entry of valuesFrom. If the result is a secret, secrets has it, and then its inputs.
func (a *adapter) computeValue(ctx context.Context, obj *v1alpha1.ARMResource, index int, reads sourceReads, run *evaluation) (value any, secrets []string, err error) {
	c, from := a.current(obj).compiled, &obj.Spec.ValuesFrom[index]
	program := c.programs[from.Expression]
	args, err := a.argumentsFor(ctx, obj, program, reads, run)
	if err != nil {
		return nil, nil, err
	}
	if value = a.standIn; !args.unknown {
		value, err = program.Eval(expression.Values{Self: c.self, Inputs: args.values}, &run.budget)
	}
	text, isText := value.(string)
	if err == nil && args.secret != "" && !isText {
		// Status shows the keys of a map, and a diff shows booleans.
		err = fmt.Errorf("gives the wrong type: it reads inputs.%s, which is a secret, so it must give a string", args.secret)
	}
	if err != nil {
		return nil, nil, invalidExpression(fmt.Sprintf("spec.valuesFrom[%d]", index), err)
	}
	if args.secret != "" {
		secrets = append([]string{text}, args.secrets...)
	}
	return value, secrets, nil
}

// ErrNameUnknown occurs in a plan only.
var ErrNameUnknown = errors.New("the name is not known before the apply")

// computeName evaluates nameFrom, in which self has no id and no name.
func computeName(program *expression.Program, parent arm.ID, args arguments) (string, error) {
	if args.unknown {
		return "", ErrNameUnknown
	}
	value, err := program.Eval(expression.Values{Self: addressUnder(parent), Inputs: args.values}, &expression.Budget{})
	name, isText := value.(string)
	if err == nil && !isText {
		err = errors.New("gives the wrong type: a name must be a string")
	}
	if err != nil {
		return "", invalidExpression(nameField, err)
	}
	return name, nil
}

func addressUnder(parent arm.ID) expression.Address {
	return expression.Address{ParentID: parent.String(), ResourceGroup: parent.ResourceGroup(), SubscriptionID: parent.Subscription()}
}

func (c *compiled) locate(id arm.ID) {
	if c.self.ID != id.String() {
		c.self = addressUnder(id.Parent())
		c.self.ID, c.self.Name, c.self.ResourceGroup = id.String(), id.Name(), id.ResourceGroup()
	}
}
