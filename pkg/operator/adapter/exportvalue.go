package adapter

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/putless/putless/pkg/api/v1alpha1"
	"github.com/putless/putless/pkg/arm"
	"github.com/putless/putless/pkg/internal/jsonutil"
	"github.com/putless/putless/pkg/operator/armresource"
	"github.com/putless/putless/pkg/operator/internal/export"
	"github.com/putless/putless/pkg/operator/internal/expression"
	"github.com/putless/putless/pkg/reconciler"
)

// Export writes nothing until every value is there and every target is ours.
func (a *adapter) Export(ctx context.Context, obj *v1alpha1.ARMResource, live reconciler.Live) error {
	if err := a.share(ctx, obj, live); err != nil {
		return err
	}
	values := make([][]byte, len(obj.Spec.Exports))
	replies := replies{live: live, byAction: map[string]any{}}
	replies.resource = sync.OnceValues(func() (shown, error) { return a.findSecrets(obj, replies.body) })
	size := 0
	for i := range values {
		var err error
		if values[i], err = a.exportValue(ctx, obj, i, &replies); err != nil {
			return err
		}
		if size += len(values[i]); size > maxDataBytes {
			return reconciler.Invalid(reasonInvalidValue, fmt.Errorf("spec.exports[%d]: with this value the exports are %w", i, errTooMuchData))
		}
	}
	return export.Writer{Cache: a.cache, API: a.api, Wake: a.wake, Log: &a.memoryOf(obj).exports}.Write(ctx, obj, live, values)
}

// Bequeath keeps the Secrets and ConfigMaps of a renamed object from the garbage collector.
func (a *adapter) Bequeath(ctx context.Context, from, to *v1alpha1.ARMResource, id arm.ID) error {
	return export.HandOver(ctx, a.api, from, to, id)
}

// exportValue returns a string as it is, and any other value as JSON.
func (a *adapter) exportValue(ctx context.Context, obj *v1alpha1.ARMResource, index int, replies *replies) (_ []byte, err error) {
	entry := obj.Spec.Exports[index]
	var value any
	if entry.Expression != "" {
		value, err = a.computeExport(ctx, obj, index, replies)
	} else {
		value, err = a.copyExport(ctx, obj, index, replies)
	}
	if err != nil {
		return nil, err
	}
	if text, ok := value.(string); ok && text != "" {
		return []byte(text), nil
	}
	text, err := jsonutil.Encode(value)
	switch {
	case !slices.Contains([]string{"null", `""`, "[]", "{}"}, string(text)):
		return text, err
	case entry.Expression != "":
		err = fmt.Errorf("spec.exports[%d].expression gives no value yet", index)
	default:
		err = fmt.Errorf("spec.exports[%d]: %s has no value at %s yet", index, describeReply(entry.Action), entry.Path)
	}
	return nil, reconciler.Waiting(reasonWaitingForExport, err)
}

func (a *adapter) copyExport(ctx context.Context, obj *v1alpha1.ARMResource, index int, replies *replies) (any, error) {
	entry := obj.Spec.Exports[index]
	document, err := replies.document(ctx, index, entry.Action)
	if err == nil && entry.ConfigMapName != "" {
		err = a.checkPublic(ctx, obj, index, replies)
	}
	return armresource.Lookup(document, entry.Path), err
}

// checkPublic refuses an export by path that would copy a secret from the body that Azure shows.
func (a *adapter) checkPublic(ctx context.Context, obj *v1alpha1.ARMResource, index int, replies *replies) error {
	path := obj.Spec.Exports[index].Path
	refuse := func(holds string) error {
		return reconciler.Invalid(reasonInvalidSpec, fmt.Errorf("spec.exports[%d].path has %s, and %w", index, holds, errSecretInConfigMap))
	}
	for i, from := range obj.Spec.ValuesFrom {
		if !overlap(from.Path, path) {
			continue
		}
		if secret, err := a.fillsSecret(ctx, obj, i, visited{}); err != nil {
			return err
		} else if secret {
			return refuse(fmt.Sprintf("the value of spec.valuesFrom[%d]", i))
		}
	}
	resource, err := replies.resource()
	if err == nil && resource.publicAt(path) != nil {
		return refuse("a secret")
	}
	return err
}

func (a *adapter) computeExport(ctx context.Context, obj *v1alpha1.ARMResource, index int, replies *replies) (any, error) {
	c, entry, field := a.current(obj).compiled, obj.Spec.Exports[index], fmt.Sprintf("spec.exports[%d]", index)
	program := c.programs[entry.Expression]
	if replies.sources == nil {
		replies.sources = sourceReads{}
	}
	args, err := a.argumentsFor(ctx, obj, program, replies.sources, &replies.run)
	if err != nil {
		return nil, err
	}
	if entry.ConfigMapName != "" && args.secret != "" {
		return nil, invalidExpression(field, fmt.Errorf("reads inputs.%s, and %w", args.secret, errSecretInConfigMap))
	}
	values := expression.Values{Self: c.self, Inputs: args.values}
	if program.Reads(expression.Resource) {
		if values.Resource, err = replies.document(ctx, index, ""); err == nil && entry.ConfigMapName != "" {
			values.Resource, err = a.withoutSecrets(ctx, obj, replies)
		}
	}
	if err == nil && program.Reads(expression.Reply) {
		values.Reply, err = replies.document(ctx, index, entry.Action)
	}
	if err != nil {
		return nil, err
	}
	switch value, err := program.Eval(values, &replies.run.budget); {
	case errors.Is(err, expression.ErrAbsent):
		return nil, reconciler.Waiting(reasonWaitingForExport, fmt.Errorf("%s.expression %w", field, err))
	case err != nil:
		return nil, invalidExpression(field, err)
	default:
		return value, nil
	}
}

// withoutSecrets withholds the secrets that Azure shows, and the places at which it may show what the body has from one.
func (a *adapter) withoutSecrets(ctx context.Context, obj *v1alpha1.ARMResource, replies *replies) (any, error) {
	judged, err := replies.resource()
	if err != nil {
		return nil, err
	}
	resource := judged.public
	for i, from := range obj.Spec.ValuesFrom {
		if secret, err := a.fillsSecret(ctx, obj, i, visited{}); err != nil {
			return nil, err
		} else if secret {
			resource = withhold(resource, from.Path)
		}
	}
	return resource, nil
}

// replies holds what Azure said during one sync, so that each action is sent once. The GET has the action "".
type replies struct {
	live     reconciler.Live
	byAction map[string]any
	body     []byte // of the GET
	sources  sourceReads
	run      evaluation
	// resource searches the body for secrets once, however many exports go to ConfigMaps. The GET must have been asked for.
	resource func() (shown, error)
}

func describeReply(action string) string {
	if action == "" {
		return "the resource"
	}
	return "the reply to " + action
}

// document takes the index of the export that asks, for its errors.
func (r *replies) document(ctx context.Context, index int, action string) (document any, err error) {
	key := strings.ToLower(action)
	if document, ok := r.byAction[key]; ok {
		return document, nil
	}
	var body []byte
	if action == "" {
		body, err = r.live.Get(ctx)
		r.body = body
	} else {
		body, err = r.live.List(ctx, action)
	}
	if err == nil {
		r.byAction[key], err = armresource.DecodeReply(body)
	}
	if err != nil {
		return nil, fmt.Errorf("spec.exports[%d]: reading %s: %w", index, describeReply(action), err)
	}
	return r.byAction[key], nil
}
