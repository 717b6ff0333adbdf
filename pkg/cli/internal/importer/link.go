package importer

import (
	"cmp"
	"fmt"
	"maps"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/putless/putless/pkg/api/v1alpha1"
	"github.com/putless/putless/pkg/arm"
	"github.com/putless/putless/pkg/internal/jsonutil"
)

// The CRD's limits. An ID that would exceed one stays in the body.
const (
	maxValues     = 256
	maxInputs     = 64
	maxPath       = 1024
	maxExpression = 4096
)

// graph holds the objects of an import, by the keys of their IDs.
type graph struct {
	objects map[string]*v1alpha1.ARMResource
	// waitsFor has each object's parent, and the sources of its references.
	waitsFor map[string][]string
}

// link replaces IDs with references: those of parents, and those in bodies.
func link(objects map[string]*v1alpha1.ARMResource) error {
	g := &graph{objects: objects, waitsFor: map[string][]string{}}
	for key, object := range objects {
		if parent := strings.ToLower(object.Spec.Parent.ID); objects[parent] != nil {
			object.Spec.Parent, g.waitsFor[key] = &v1alpha1.Parent{Name: v1alpha1.ObjectName(objects[parent].Name)}, []string{parent}
		}
	}
	for _, key := range slices.Sorted(maps.Keys(objects)) {
		l := &linker{graph: g, key: key, spec: &objects[key].Spec}
		body, err := jsonutil.Decode(l.spec.Body.Raw)
		if err != nil {
			return err
		}
		l.replaceBelow(body, "")
		if l.spec.Body.Raw, err = jsonutil.Encode(body); err != nil {
			return err
		}
	}
	return nil
}

func (g *graph) leadsTo(from, to string, seen map[string]bool) bool {
	if from == to || seen[from] {
		return from == to
	}
	seen[from] = true
	return slices.ContainsFunc(g.waitsFor[from], func(next string) bool { return g.leadsTo(next, to, seen) })
}

// linker rewrites one object.
type linker struct {
	*graph
	key  string
	spec *v1alpha1.ARMResourceSpec
}

func (l *linker) replaceBelow(node any, at jsontext.Pointer) {
	switch node := node.(type) {
	case map[string]any:
		for _, name := range slices.Sorted(maps.Keys(node)) {
			if name != "" && l.replace(node[name], at.AppendToken(name)) { // No path can have an empty segment.
				delete(node, name)
			}
		}
	case []any:
		for i, element := range node {
			if l.replace(element, at.AppendToken(segmentFor(node, i))) {
				node[i] = "" // valuesFrom adds no element.
			}
		}
	}
}

// segmentFor chooses an element by its name if no other has it, so that a path stays right when the list is edited.
func segmentFor(list []any, i int) string {
	nameOf := func(element any) any {
		members, _ := element.(map[string]any)
		return members[jsonutil.Spelling(members, "name")]
	}
	name, _ := nameOf(list[i]).(string)
	isNamesake := func(other any) bool { return strings.EqualFold(fmt.Sprint(nameOf(other)), name) }
	// A name that is an ID may itself move from the body to valuesFrom.
	if name == "" || strings.HasPrefix(name, "/") || slices.ContainsFunc(list[:i], isNamesake) || slices.ContainsFunc(list[i+1:], isNamesake) {
		return strconv.Itoa(i)
	}
	return "name=" + name
}

// replace reports whether valuesFrom has taken the whole value over.
func (l *linker) replace(value any, at jsontext.Pointer) bool {
	if len(l.spec.ValuesFrom) == maxValues || len(at) > maxPath {
		return false
	}
	from, inputs := v1alpha1.ValueFrom{Path: v1alpha1.Pointer(at)}, len(l.spec.Inputs)
	if id, ok := value.(string); ok {
		if source, rest := l.sourceOf(id); source != "" && source != l.key && rest == "" {
			from.ResourceRef = l.referTo(source)
		} else {
			from.Expression = v1alpha1.Expression(l.expressionFor(id))
		}
	} else {
		from.Expression = v1alpha1.Expression(l.expressionForKeys(value))
	}
	if from.ResourceRef == nil && from.Expression == "" || len(from.Expression) > maxExpression {
		l.spec.Inputs = l.spec.Inputs[:inputs]
		l.replaceBelow(value, at)
		return false
	}
	l.spec.ValuesFrom = append(l.spec.ValuesFrom, from)
	return true
}

// sourceOf returns the nearest object at or above an ID that this one can wait for without a cycle, or "", and the rest of the ID.
func (l *linker) sourceOf(id string) (key, rest string) {
	if _, err := arm.ParseID(id); err != nil {
		return "", ""
	}
	for prefix := id; prefix != "/"; prefix = path.Dir(prefix) {
		if key := strings.ToLower(prefix); key == l.key || l.objects[key] != nil && !l.leadsTo(key, l.key, map[string]bool{}) {
			return key, id[len(prefix):]
		}
	}
	return "", ""
}

func (l *linker) referTo(source string) *v1alpha1.ResourceRef {
	l.waitsFor[l.key] = append(l.waitsFor[l.key], source)
	return &v1alpha1.ResourceRef{Name: v1alpha1.ObjectName(l.objects[source].Name), Path: "/id"}
}

// expressionFor returns "" for a text that is no ID, or one in another subscription that no object has.
func (l *linker) expressionFor(text string) string {
	id, _ := arm.ParseID(text)
	source, rest := l.sourceOf(text)
	var head string
	switch scope := "/subscriptions/" + id.Subscription(); {
	case source == l.key:
		head = "self.id"
	case source != "" && len(l.spec.Inputs) < maxInputs:
		head = "inputs." + l.inputFor(source)
	case id.Subscription() != "" && strings.HasPrefix(l.key, strings.ToLower(scope)+"/"):
		head, rest = "'/subscriptions/' + self.subscriptionId", text[len(scope):]
	}
	if head == "" || rest == "" {
		return head
	}
	return head + " + " + literal(rest)
}

// expressionForKeys is for a set of IDs, such as userAssignedIdentities. It returns "" for any other value.
func (l *linker) expressionForKeys(value any) string {
	members, _ := value.(map[string]any)
	var entries []string
	for _, id := range slices.Sorted(maps.Keys(members)) {
		if member, ok := members[id].(map[string]any); !ok || len(member) > 0 || !strings.HasPrefix(id, "/") {
			return ""
		}
		entries = append(entries, cmp.Or(l.expressionFor(id), literal(id))+": {}")
	}
	if len(entries) == 0 {
		return ""
	}
	return "{" + strings.Join(entries, ", ") + "}"
}

func (l *linker) inputFor(source string) string {
	ref := l.referTo(source)
	for _, input := range l.spec.Inputs {
		if *input.ResourceRef == *ref {
			return input.Name
		}
	}
	name := fmt.Sprint("id", len(l.spec.Inputs)+1)
	l.spec.Inputs = append(l.spec.Inputs, v1alpha1.Input{Name: name, ResourceRef: ref})
	return name
}

// literal uses single quotes where it can, which YAML's double ones hold without an escape. CEL reads Go's escapes.
func literal(text string) string {
	quoted := strconv.Quote(text)
	if strings.ContainsAny(quoted, `'\`) {
		return quoted
	}
	return "'" + text + "'"
}
