package adapter

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"

	"github.com/putless/putless/pkg/api/v1alpha1"
	"github.com/putless/putless/pkg/arm"
	"github.com/putless/putless/pkg/operator/armresource"
	"github.com/putless/putless/pkg/operator/internal/expression"
)

// arguments are the inputs that one expression reads.
type arguments struct {
	values map[string]any
	// secret names the first that is a secret, and secrets has the texts of all.
	secret  string
	secrets []string
	// unknown says that one is a plan's stand-in.
	unknown bool
}

// argumentsFor resolves no other input, so one that only an export reads does not hold up the PUT.
func (a *adapter) argumentsFor(ctx context.Context, obj *v1alpha1.ARMResource, program *expression.Program, reads sourceReads) (arguments, error) {
	args := arguments{values: make(map[string]any, len(program.Inputs()))}
	for _, name := range program.Inputs() {
		r, _ := armresource.InputNamed(&obj.Spec, name) // That was checked when it was compiled.
		value, secrets, err := a.resolve(ctx, obj, r, reads)
		if raw, isJSON := value.(json.RawMessage); isJSON && err == nil {
			value, err = armresource.DecodeReply(raw)
		}
		if err != nil {
			return arguments{}, err
		}
		if len(secrets) > 0 && args.secret == "" {
			args.secret = name
		}
		args.values[name], args.secrets = value, append(args.secrets, secrets...)
		args.unknown = args.unknown || a.standIn != "" && value == a.standIn
	}
	return args, nil
}

// computeValue evaluates an entry of valuesFrom. If the result is a secret, secrets has it, and then its inputs.
func (a *adapter) computeValue(ctx context.Context, obj *v1alpha1.ARMResource, index int, reads sourceReads, budget *expression.Budget) (value any, secrets []string, err error) {
	c, from := a.current(obj).compiled, &obj.Spec.ValuesFrom[index]
	program := c.programs[from.Expression]
	args, err := a.argumentsFor(ctx, obj, program, reads)
	if err != nil {
		return nil, nil, err
	}
	if value = a.standIn; !args.unknown {
		value, err = program.Eval(expression.Values{Self: c.self, Inputs: args.values}, budget)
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
