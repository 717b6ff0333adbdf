package schemas

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/putless/putless/pkg/internal/jsonutil"
	"github.com/putless/putless/pkg/internal/textutil"
	"github.com/putless/putless/pkg/rules/biceptypes"
)

// Resource is the schema of one type at one api-version.
type Resource struct {
	// Scopes are those at which it can be written.
	Scopes biceptypes.Scopes
	body   *biceptypes.Type
}

func newResource(t *biceptypes.Type) *Resource {
	r := &Resource{Scopes: ^biceptypes.Scopes(0), body: t.Body.To} // An older file does not say.
	if t.WritableScopes != nil {
		r.Scopes = *t.WritableScopes
	}
	return r
}

// Request is what an object would PUT.
type Request struct {
	// Body is a JSON tree, in which a value may be Filled.
	Body           any
	Name           string
	NameIsComputed bool
}

// Filled stands for a value that is not known yet.
type Filled struct{ IsText bool }

// Problem is a place where a request does not fit its schema. Its message quotes no value of the request.
type Problem struct {
	Path    jsontext.Pointer
	Message string
	// Sure is set for the sorts of problem that Azure's schemas are seldom wrong about.
	Sure bool
	// Missing is set for a required member, and OfName for the resource's name.
	Missing, OfName bool
}

type checker struct{ problems []Problem }

func (c *checker) report(sure bool, at jsontext.Pointer, format string, args ...any) {
	c.problems = append(c.problems, Problem{Path: at, Message: fmt.Sprintf(format, args...), Sure: sure})
}

// Check lists the problems of a request. As in ARM, letter case never matters.
func (r *Resource) Check(request Request) []Problem {
	body, _ := request.Body.(map[string]any)
	body = maps.Clone(body)
	// The URL gives the name, but it may choose the schema of the rest.
	key := jsonutil.Spelling(body, "name")
	stated, _ := body[key].(string)
	delete(body, key)
	if body["name"] = any(request.Name); request.NameIsComputed {
		body["name"] = Filled{IsText: true}
	}
	var c checker
	c.value(r.body, body, "", nil)
	for i, problem := range c.problems {
		if problem.Path == "/name" {
			c.problems[i] = Problem{Message: "the name of the resource: " + problem.Message, OfName: true}
		}
	}
	if stated != "" && !request.NameIsComputed && !strings.EqualFold(stated[strings.LastIndex(stated, "/")+1:], request.Name) {
		c.report(false, jsontext.Pointer("").AppendToken(key), "a name in the body does not name the resource. spec.name does, or else metadata.name")
	}
	return c.problems
}

// members are those of an object, by their names as the schema spells them.
type members map[string]biceptypes.Property

func (m members) find(name string) (spelt string, member biceptypes.Property, ok bool) {
	if member, ok = m[name]; ok {
		return name, member, true
	}
	for other, member := range m {
		if strings.EqualFold(other, name) {
			return other, member, true
		}
	}
	return "", member, false
}

// membersOf returns those that an object has with some of its variants.
func membersOf(t *biceptypes.Type, variants ...*biceptypes.Type) members {
	if t.Kind != biceptypes.Discriminated {
		return t.Properties
	}
	all := members{}
	maps.Copy(all, t.BaseProperties)
	for _, variant := range variants {
		maps.Copy(all, variant.Properties)
	}
	return all
}

func variantsOf(t *biceptypes.Type) (variants []*biceptypes.Type) {
	for _, ref := range t.Variants {
		variants = append(variants, ref.To)
	}
	return variants
}

func discriminatorOf(variant *biceptypes.Type, name string) string {
	if member, ok := variant.Properties[name]; ok {
		return member.Type.To.Value
	}
	return ""
}

// value checks a value of any kind. Outer are the members of the object above the one that it is.
func (c *checker) value(t *biceptypes.Type, value any, at jsontext.Pointer, outer members) {
	object, isObject := value.(map[string]any)
	array, isArray := value.([]any)
	switch {
	case value == nil || t.Kind == biceptypes.Any: // A null removes the value.
	case t.Kind == biceptypes.Union:
		c.union(t, value, at)
	case isObject && t.Kind == biceptypes.Object:
		c.object(t.Properties, t.Values, object, at, outer)
	case isObject && t.Kind == biceptypes.Discriminated:
		c.discriminated(t, object, at, outer)
	case isArray && t.Kind == biceptypes.Array:
		c.within(t.MinLength, t.MaxLength, float64(len(array)), at, " elements")
		for i := 0; i < len(array) && t.Items != nil; i++ {
			c.value(t.Items.To, array[i], at.AppendToken(strconv.Itoa(i)), nil)
		}
	default:
		c.scalar(t, value, at)
	}
}

// union takes the variant that has the fewest problems.
func (c *checker) union(t *biceptypes.Type, value any, at jsontext.Pointer) {
	texts, open := t.Literals()
	if text, isText := value.(string); isText && len(texts) > 0 {
		c.choice(texts, open, text, at)
		return
	}
	var best []Problem
	for i, variant := range variantsOf(t) {
		var trial checker
		if trial.value(variant, value, at, nil); i == 0 || len(trial.problems) == 0 || len(best) > 0 && best[0].Path == at && trial.problems[0].Path != at {
			best = trial.problems
		}
	}
	c.problems = append(c.problems, best...)
}

func (c *checker) discriminated(t *biceptypes.Type, object map[string]any, at jsontext.Pointer, outer members) {
	key := jsonutil.Spelling(object, t.Discriminator)
	text, isText := object[key].(string)
	var choices []string
	for _, variant := range variantsOf(t) {
		if choices = append(choices, discriminatorOf(variant, t.Discriminator)); isText && strings.EqualFold(choices[len(choices)-1], text) {
			c.object(membersOf(t, variant), variant.Values, object, at, outer)
			return
		}
	}
	switch {
	case isText:
		c.choice(choices, true, text, at.AppendToken(key))
	case object[key] == nil:
		c.problems = append(c.problems, Problem{Path: at.AppendToken(key), Message: "it is required, and is " + oneOf(choices), Missing: true})
	default:
		c.scalar(&biceptypes.Type{Kind: biceptypes.String}, object[key], at.AppendToken(key))
	}
	// Without the variant, only the names of its members can be checked.
	loose := membersOf(t, variantsOf(t)...)
	for name := range loose {
		if _, common := t.BaseProperties[name]; !common || name == t.Discriminator {
			loose[name] = biceptypes.Property{Type: &biceptypes.Ref{To: &biceptypes.Type{Kind: biceptypes.Any}}}
		}
	}
	c.object(loose, nil, object, at, outer)
}

const readOnlyMessage = "Azure sets this, and a request cannot. Remove it"

// isReadOnly spares an id, which the schemas flag even in a reference to another resource.
func isReadOnly(name string, member biceptypes.Property) bool {
	return member.Flags&biceptypes.ReadOnly != 0 && name != "id"
}

func (c *checker) object(known members, others *biceptypes.Ref, object map[string]any, at jsontext.Pointer, outer members) {
	var absent []string
	for _, name := range slices.Sorted(maps.Keys(known)) {
		if _, present := object[jsonutil.Spelling(object, name)]; !present {
			absent = append(absent, name)
		}
	}
	seen := map[string]string{}
	for _, name := range slices.Sorted(maps.Keys(object)) {
		path, twin := at.AppendToken(name), seen[strings.ToLower(name)]
		seen[strings.ToLower(name)] = name
		switch spelt, member, ok := known.find(name); {
		case twin != "":
			c.report(ok, path, "%s is here too, and ARM takes them for one", twin)
		case path == "/name" && (!ok || isReadOnly(spelt, member)):
		case ok && (isReadOnly(spelt, member) || path == "/id" && member.Flags&biceptypes.ReadOnly != 0) && object[name] != nil:
			c.report(false, path, readOnlyMessage)
		case ok:
			c.value(member.Type.To, object[name], path, known)
		case others != nil && textutil.Nearest(name, absent) == "":
			c.value(others.To, object[name], path, nil)
		case len(known) > 0: // The schemas have an object with no members for one that takes any.
			meant := c.unknown(known, absent, others == nil, path, outer)
			absent = slices.DeleteFunc(absent, func(other string) bool { return other == meant })
		}
	}
	for _, name := range absent {
		// A reference to another resource may have that resource's whole schema.
		if flags := known[name].Flags; flags&biceptypes.Required != 0 && flags&biceptypes.ReadOnly == 0 && (at == "" || len(object) != 1 || object["id"] == nil) {
			c.problems = append(c.problems, Problem{Path: at.AppendToken(name), Message: "it is required", Missing: true})
		}
	}
}

// unknown reports a member that the schema lacks, and returns the absent one that was probably meant, if any.
func (c *checker) unknown(known members, absent []string, closed bool, at jsontext.Pointer, outer members) (meant string) {
	const unknown = "the schema has no such member"
	name := at.LastToken()
	if meant = textutil.Nearest(name, absent); meant != "" {
		c.report(closed, at, "%s. Did you mean %s?", unknown, meant)
		return meant
	}
	if inner, ok := known["properties"]; ok {
		if _, _, ok := membersOf(inner.Type.To, variantsOf(inner.Type.To)...).find(name); ok {
			c.report(false, at, "%s here. It belongs under properties", unknown)
			return ""
		}
	}
	if _, _, ok := outer.find(name); ok {
		c.report(false, at, "%s here. It belongs one level up", unknown)
	} else if at.Parent() == "" && slices.Contains([]string{"dependsOn", "resources", "condition", "copy", "scope", "comments"}, name) {
		c.report(false, at, "this belongs to a template, and is no part of a request")
	} else {
		c.report(false, at, unknown)
	}
	return ""
}

// CheckRead returns the problem with a path into what a GET returns, or nil.
func (r *Resource) CheckRead(path jsontext.Pointer) *Problem {
	t, at := r.body, jsontext.Pointer("")
	for token := range path.Tokens() {
		at = at.AppendToken(token)
		known := membersOf(t, variantsOf(t)...)
		_, member, ok := known.find(token)
		switch {
		case t.Kind == biceptypes.Array && t.Items != nil:
			t = t.Items.To
		case ok && t.Kind == biceptypes.Discriminated && t.BaseProperties[token].Type == nil:
			return nil // Each variant may give it another type.
		case ok:
			t = member.Type.To
		case t.Values != nil || len(known) == 0:
			return nil
		default:
			var c checker
			c.unknown(known, slices.Sorted(maps.Keys(known)), false, at, nil)
			return &c.problems[0]
		}
	}
	return nil
}
