package plan

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"time"

	jsonpatch "github.com/evanphx/json-patch/v5"
	"github.com/go-json-experiment/json/jsontext"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/putless/putless/pkg/api/v1alpha1"
	"github.com/putless/putless/pkg/drift"
	"github.com/putless/putless/pkg/fingerprint"
	"github.com/putless/putless/pkg/internal/jsonutil"
	"github.com/putless/putless/pkg/internal/secret"
	"github.com/putless/putless/pkg/internal/textutil"
	"github.com/putless/putless/pkg/operator"
	"github.com/putless/putless/pkg/operator/armresource"
	"github.com/putless/putless/pkg/preview/diffreport"
	"github.com/putless/putless/pkg/rules"
)

const bodyPath = "/spec/body"

// Patch is the edit to an ARMResource that keeps an outside change.
//
// It is a JSON Patch. A merge patch would have to repeat each list that it touches, with any secret that the manifest has there.
type Patch struct {
	Operations []Operation
	// About says which change it is.
	About string
	// LeftOut has the parts of the change that the patch does not keep, each with the reason.
	LeftOut []string
}

// Operation is one of RFC 6902.
type Operation struct {
	Op    string `json:"op"`
	Path  string `json:"path"`
	Value any    `json:"value,omitempty"`
}

// Text has one operation to a line. It is both JSON and YAML.
func (p *Patch) Text() string {
	if len(p.Operations) == 0 {
		return "[]\n"
	}
	var lines []string
	for _, operation := range p.Operations {
		lines = append(lines, "  "+textutil.JSON(operation))
	}
	return "[\n" + strings.Join(lines, ",\n") + "\n]\n"
}

// PatchFor keeps the outside change that Azure has now. If there is none, or if asked to, it brings back what the last repair overwrote.
// It writes nothing, anywhere.
func PatchFor(ctx context.Context, cfg *operator.Config, catalog *rules.Catalog, name client.ObjectKey, lastRepair bool) (*Patch, error) {
	c, spec, err := compare(ctx, cfg, catalog, name)
	if err != nil {
		return nil, err
	}
	return patchFor(c, spec, lastRepair)
}

func patchFor(c *diffreport.Comparison, spec *v1alpha1.ARMResourceSpec, lastRepair bool) (*Patch, error) {
	patch := &Patch{About: "This keeps the change that Azure has now."}
	outside, err := c.Unrepaired()
	switch {
	case lastRepair || err != nil:
	case c.Missing:
		return &Patch{About: "The resource does not exist in Azure.", LeftOut: []string{"its deletion: to keep that, remove the object"}}, nil
	case len(outside.Edits) == 0 && c.Baseline == nil && c.Action != drift.Skip:
		return &Patch{About: "Azure has the declared values.", LeftOut: []string{"any change to other values: there is no baseline to compare those with"}}, nil
	}
	if err == nil && (lastRepair || len(outside.Edits) == 0) {
		if outside, err = c.Overwritten(); errors.Is(err, diffreport.ErrNoRepair) {
			return &Patch{About: "There is nothing to keep: no repair is on record, and no value differs from the baseline."}, nil
		} else if err == nil {
			patch.About = fmt.Sprintf("This brings back what the repair of %s overwrote.", c.Record.Overwritten.Time.UTC().Format(time.RFC3339))
		}
	}
	if err != nil {
		return nil, err
	}
	p := patcher{spec: *spec, outside: outside, changed: writable(c, outside.After), live: writable(c, c.Observed)}
	for _, edit := range outside.Edits {
		operations, err := p.keep(edit)
		if err != nil {
			patch.LeftOut = append(patch.LeftOut, fmt.Sprintf("%s: %v", outside.Named(edit), err))
		}
		for _, operation := range operations {
			if !slices.ContainsFunc(patch.Operations, func(o Operation) bool { return o.Op == "test" && reflect.DeepEqual(o, operation) }) {
				patch.Operations = append(patch.Operations, operation)
			}
		}
	}
	return patch, nil
}

// writable returns the part of a body that a PUT can send.
func writable(c *diffreport.Comparison, body []byte) (tree any) {
	mask, _ := fingerprint.NewMask(c.Rules, []byte("{}"))
	carried, _ := mask.Carry(body, fingerprint.Merge{Keep: true, Hides: func(_ string, value any) bool { // A resource that is missing has no such part.
		text, _ := value.(string)
		return secret.IsStars(text)
	}})
	tree, _ = jsonutil.Decode(carried)
	return tree
}

// patcher makes one edit after another to a spec.
type patcher struct {
	spec    v1alpha1.ARMResourceSpec
	outside *diffreport.Outside
	// changed is the resource after the outside change, as far as that went, and live the whole of it now.
	changed, live any
}

var (
	errSecret     = errors.New("it holds a secret. Put that into a Secret, and add it to spec.valuesFrom")
	errUntraced   = errors.New("it may be an earlier secret, and the record that would tell is not at hand, as during a rename")
	errConflict   = errors.New("the manifest has been edited there too. Choose between the two by hand")
	errReadOnly   = errors.New("no request can set it")
	errUndeclared = errors.New("it was removed, and the body does not declare it. A PUT may bring it back, unless the body has null there")
)

// keep returns the operations for one edit, and applies them to the spec.
func (p *patcher) keep(edit fingerprint.Edit) ([]Operation, error) {
	value := edit.In(p.changed)
	if value == nil && edit.New != nil {
		return nil, errReadOnly
	}
	body, _ := jsonutil.Decode(p.spec.Body.Raw) // An absent body is nil.
	if value == nil && edit.In(body) == nil && edit.In(p.live) != nil && !p.fills(edit) {
		return nil, errUndeclared
	}
	if edit.Conflicts(body) && !p.fills(edit) {
		return nil, errConflict
	}
	var operations []Operation
	if body == nil {
		body = map[string]any{}
		operations = append(operations, Operation{"add", "", body})
	}
	found := towards(body, p.live, "", edit.Route, value)
	if p.fills(edit) || slices.ContainsFunc(found, p.disturbsValuesFrom) {
		return nil, errors.New("spec.valuesFrom sets a value there, or goes by an index there. Change that entry, or its source")
	} else if !slices.ContainsFunc(found, func(o Operation) bool { return o.Op != "test" }) {
		return nil, nil
	}
	if shown := p.outside.Censor.Apply(edit.Path, value); !reflect.DeepEqual(shown, value) || slices.ContainsFunc(found, p.showsSecret) {
		if p.outside.Untraced {
			return nil, errUntraced
		}
		return nil, errSecret
	}
	if err := p.apply(body, found); err != nil {
		return nil, err
	}
	operations = append(operations, found...)
	for i := range operations {
		operations[i].Path = bodyPath + operations[i].Path
	}
	return operations, nil
}

// towards returns the operations that put a value, or nothing for nil, at the end of a route from a node of the body.
// Where the body lacks a list or an element on the way, it gets what Azure has, so that the rest of that is not lost.
func towards(node, live any, at jsontext.Pointer, route []fingerprint.Step, value any) (operations []Operation) {
	step := route[0]
	next, segment := step.In(node)
	live, _ = step.In(live)
	at = at.AppendToken(segment)
	if element, found := next.(map[string]any); found {
		for _, name := range step.Key() { // The manifest may have changed by the time that the patch is applied.
			name = jsonutil.Spelling(element, name)
			operations = append(operations, Operation{"test", string(at.AppendToken(name)), element[name]})
		}
	}
	switch {
	case next == nil && value == nil:
		return nil
	case next == nil:
		return []Operation{{"add", string(at), built(live, route[1:], value, step.IsElement())}}
	case len(route) > 1:
		return append(operations, towards(next, live, at, route[1:], value)...)
	case value == nil:
		return append(operations, Operation{Op: "remove", Path: string(at)})
	}
	return append(operations, merging(next, at, value)...)
}

// built returns what is missing from the body, with the value at the end of the route. Within a list, it starts from what Azure has.
func built(live any, route []fingerprint.Step, value any, inList bool) any {
	if len(route) == 0 {
		return value
	}
	step := route[0]
	below, segment := step.In(live)
	if below = built(below, route[1:], value, inList || step.IsElement()); step.IsElement() {
		list, _ := live.([]any)
		if i, err := strconv.Atoi(segment); err == nil {
			return slices.Replace(slices.Clone(list), i, i+1, below)
		}
		return append(slices.Clone(list), below)
	}
	members := map[string]any{}
	if object, ok := live.(map[string]any); ok && inList {
		members = maps.Clone(object)
	}
	members[segment] = below
	return members
}

// merging leaves the members of an object that the value does not have, since the comparison may have passed over them.
func merging(declared any, at jsontext.Pointer, value any) (operations []Operation) {
	members, wasObject := declared.(map[string]any)
	object, isObject := value.(map[string]any)
	switch {
	case reflect.DeepEqual(declared, value):
	case declared == nil:
		operations = append(operations, Operation{"add", string(at), value})
	case !wasObject || !isObject:
		operations = append(operations, Operation{"replace", string(at), value})
	default:
		for _, name := range slices.Sorted(maps.Keys(object)) {
			spelt := jsonutil.Spelling(members, name)
			operations = append(operations, merging(members[spelt], at.AppendToken(spelt), object[name])...)
		}
	}
	return operations
}

// fills reports whether valuesFrom sets the place of an edit, or something around or within it.
func (p *patcher) fills(edit fingerprint.Edit) bool {
	node, _ := jsonutil.Decode(p.spec.Body.Raw)
	var at jsontext.Pointer
	for _, step := range edit.Route {
		var segment string
		node, segment = step.In(node)
		at = at.AppendToken(segment)
	}
	at = jsontext.Pointer(strings.ToLower(string(at)))
	return slices.ContainsFunc(armresource.Places(&p.spec), func(place v1alpha1.Pointer) bool {
		filled := jsontext.Pointer(strings.ToLower(string(place)))
		return filled.Contains(at) || at.Contains(filled)
	})
}

// disturbsValuesFrom reports whether an operation removes an element, and so gives another meaning to an index in valuesFrom.
func (p *patcher) disturbsValuesFrom(o Operation) bool {
	list := string(jsontext.Pointer(o.Path).Parent()) + "/"
	places := armresource.Places(&p.spec)
	for i, from := range p.spec.ValuesFrom {
		if o.Op == "remove" && strings.HasPrefix(string(places[i]), list) && fingerprint.HasIndex(jsontext.Pointer(o.Path).LastToken()) &&
			!armresource.IsSelector(strings.Split(string(from.Path), "/")[strings.Count(list, "/")]) {
			return true
		}
	}
	return false
}

func (p *patcher) showsSecret(o Operation) bool {
	path := jsontext.Pointer(o.Path)
	if path.LastToken() == "-" {
		path = path.Parent().AppendToken("0")
	}
	return !reflect.DeepEqual(p.outside.Censor.Apply(string(path), o.Value), o.Value)
}

func (p *patcher) apply(body any, operations []Operation) error {
	document, _ := jsonutil.Encode(body) // Both were decoded from JSON.
	text, _ := jsonutil.Encode(operations)
	patch, err := jsonpatch.DecodePatch(text)
	if err == nil {
		document, err = patch.Apply(document)
	}
	if err != nil {
		return errors.New("the body has another kind of value on the way there") // The library's error quotes values.
	}
	p.spec.Body.Raw = document
	return nil
}
