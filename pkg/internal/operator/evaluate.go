package operator

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"

	"github.com/putless/putless/pkg/api/v1alpha1"
	"github.com/putless/putless/pkg/arm"
	"github.com/putless/putless/pkg/internal/format/expression"
	"github.com/putless/putless/pkg/reconciler"
)

// arguments are the inputs that one expression reads.
type arguments struct {
	values map[string]any
	// secret names the first that is a secret or holds one, and secrets has the texts of all.
	secret  string
	secrets []string
	// unknown says that one is a plan's stand-in.
	unknown bool
}

// argumentsFor resolves no other input, so one that only an export reads does not hold up the PUT.
func (a *adapter) argumentsFor(ctx context.Context, obj *v1alpha1.ARMResource, program *expression.Program, reads sourceReads) (arguments, error) {
	args := arguments{values: make(map[string]any, len(program.Inputs()))}
	for _, name := range program.Inputs() {
		r, _ := inputNamed(&obj.Spec, name) // That was checked when it was compiled.
		value, secret, err := a.resolve(ctx, obj, r, reads)
		if err != nil {
			return arguments{}, err
		}
		var secrets []string
		if raw, ok := value.(json.RawMessage); ok {
			secrets = secretsIn(raw)
			if value, err = decodeReply(raw); err != nil {
				return arguments{}, err
			}
		}
		if secret {
			secrets = append(secrets, textOf(value))
		}
		if len(secrets) > 0 && args.secret == "" {
			args.secret = name
		}
		args.values[name], args.secrets = value, append(args.secrets, secrets...)
		args.unknown = args.unknown || a.standIn != "" && value == a.standIn
	}
	return args, nil
}

// computeValue evaluates an entry of valuesFrom, and returns the secrets in the result.
func (a *adapter) computeValue(ctx context.Context, obj *v1alpha1.ARMResource, index int, reads sourceReads) (value any, secrets []reconciler.Secret, err error) {
	c, from := a.current(obj).compiled, &obj.Spec.ValuesFrom[index]
	program := c.programs[from.Expression]
	args, err := a.argumentsFor(ctx, obj, program, reads)
	if err != nil {
		return nil, nil, err
	}
	if value = a.standIn; !args.unknown {
		value, err = program.Eval(expression.Values{Self: c.self, Inputs: args.values})
	}
	text, isText := value.(string)
	if err == nil && args.secret != "" && !isText {
		// Status shows the keys of a map, and a diff shows booleans.
		err = fmt.Errorf("gives the wrong type: it reads inputs.%s, which is a secret or holds one, so it must give a string", args.secret)
	}
	if err != nil {
		return nil, nil, invalidExpression(fmt.Sprintf("spec.valuesFrom[%d]", index), err)
	}
	if args.secret != "" {
		secrets = append(secrets, reconciler.Secret{Path: string(from.Path), Value: text})
	}
	// Azure may quote a part alone, such as the password in a connection string. Each needs a path of its own.
	for i, part := range args.secrets {
		secrets = append(secrets, reconciler.Secret{Path: fmt.Sprintf("%s/%d", from.Path, i), Value: part})
	}
	return value, secrets, nil
}

// errNameUnknown occurs in a plan only.
var errNameUnknown = errors.New("the name is not known before the apply")

// computeName evaluates nameFrom, in which self has no id and no name.
func computeName(program *expression.Program, parent arm.ID, args arguments) (string, error) {
	if args.unknown {
		return "", errNameUnknown
	}
	value, err := program.Eval(expression.Values{Self: addressUnder(parent), Inputs: args.values})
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
