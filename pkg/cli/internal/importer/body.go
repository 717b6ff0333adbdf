package importer

import (
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/putless/putless/pkg/arm"
	"github.com/putless/putless/pkg/internal/jsonutil"
	"github.com/putless/putless/pkg/internal/membername"
	"github.com/putless/putless/pkg/internal/secret"
	"github.com/putless/putless/pkg/rules"
)

// pruner cuts a GET's body down to a request. When unsure it keeps a value, since only what is declared is repaired.
type pruner struct {
	id       arm.ID
	imported func(id string) bool
	// lists has, for each secret and each mask in place of one, the list of the request that is to name it.
	lists map[jsontext.Pointer]*[]string
	// objects are those that Azure shows.
	objects []string
	request
}

// request is the body that a GET stands for, and the paths of the values that it lacks.
type request struct {
	body []byte
	// secrets are those that Azure shows, so a PUT can carry them. It cannot carry the hidden values.
	secrets, hidden []string
}

// position is where in a body the pruner is.
type position struct {
	path   jsontext.Pointer
	cursor rules.Cursor
	// userData marks a place below a member such as tags, and inList one in an element of a list.
	userData, inList bool
}

func (at position) step(segment string) position {
	at.userData = at.userData || membername.Of([]byte(at.path.LastToken())) == membername.UserData
	at.path, at.cursor = at.path.AppendToken(segment), at.cursor.Step(segment)
	return at
}

func (at position) isElement() bool {
	_, err := strconv.Atoi(at.path.LastToken())
	return at.inList && err == nil
}

func writable(id arm.ID, set *rules.Set, body []byte, imported func(id string) bool) (request, error) {
	tree, err := jsonutil.Decode(body)
	if err != nil {
		return request{}, err
	}
	p := &pruner{id: id, imported: imported, lists: map[jsontext.Pointer]*[]string{}}
	test := secret.Test{Ruled: set.Sensitive}
	values := test.Scan(body)
	unset := secret.Unset(values, func(pointer string) bool { return set.Sensitive(pointer) || set.WriteOnly(pointer) })
	for _, value := range values {
		if unset[value.Path] {
			continue
		}
		// A mask that was declared would be sent as the new secret.
		if secret.IsMask(value.Text) && (value.Secret() || test.Place(value.Path) || set.WriteOnly(value.Path)) || secret.IsStars(value.Text) {
			p.lists[jsontext.Pointer(value.Path)] = &p.hidden
		} else if value.Secret() {
			p.lists[jsontext.Pointer(value.Path)] = &p.secrets
		}
	}
	tree, _ = p.prune(tree, position{cursor: set.Root()})
	p.addWriteOnly(set, slices.DeleteFunc(values, func(v secret.Value) bool { return v.Text == "" && !unset[v.Path] }))
	for _, paths := range [][]string{p.secrets, p.hidden} {
		for i := range paths {
			paths[i] = byName(tree, paths[i])
		}
	}
	slices.Sort(p.secrets)
	slices.Sort(p.hidden)
	p.hidden = slices.Compact(p.hidden)
	p.body, err = jsonutil.Encode(tree)
	return p.request, err
}

// byName spells a path as valuesFrom should have it, since that is where the reader is told to put it.
func byName(node any, indexed string) string {
	var named jsontext.Pointer
	for token := range jsontext.Pointer(indexed).Tokens() {
		list, _ := node.([]any)
		members, _ := node.(map[string]any)
		node = members[token]
		if i, err := strconv.Atoi(token); err == nil && i >= 0 && i < len(list) {
			token, node = segmentFor(list, i), list[i]
		}
		named = named.AppendToken(token)
	}
	return string(named)
}

func (p *pruner) prune(value any, at position) (kept any, keep bool) {
	if at.cursor.Has(rules.Ignore) || at.cursor.Has(rules.ReadOnly) {
		return nil, false
	}
	if list := p.lists[at.path]; list != nil {
		*list = append(*list, string(at.path))
		return nil, false
	}
	if list, ok := value.([]any); ok {
		return p.pruneList(list, at)
	}
	// Someone else moves a preserved value. If it were declared, a PUT would move it back, as with a pool's nodeImageVersion.
	if isPreserved(at.cursor) && !at.isElement() {
		return nil, false
	}
	if object, ok := value.(map[string]any); ok {
		return p.pruneObject(object, at)
	}
	return value, true
}

func (p *pruner) pruneObject(object map[string]any, at position) (kept any, keep bool) {
	p.objects = append(p.objects, string(at.path))
	members := map[string]any{}
	for name, member := range object {
		below := at.step(name)
		if !below.userData && (member == nil || p.isAssigned(at.path, name, object)) {
			continue
		}
		if kept, keep := p.prune(member, below); keep {
			members[name] = kept
		}
	}
	// Some providers refuse an empty object that their own GET shows. It is kept only where its presence says something.
	isEnvelope := at.path == "" || at.path == "/properties"
	return members, len(members) > 0 || isEnvelope || secret.IsID(at.path.LastToken()) || at.isElement() || len(object) == 0 && (at.userData || at.inList)
}

func (p *pruner) pruneList(list []any, at position) (kept any, keep bool) {
	// Declaring a list of children, even an empty one, would have a PUT delete those that are not in it.
	if isPreserved(at.cursor) && (len(list) == 0 || slices.ContainsFunc(list, func(element any) bool { return p.hasOwnObject(at.path, element) })) {
		return nil, false
	}
	elements, whole := make([]any, len(list)), true
	at.inList = true
	for i, element := range list {
		elements[i], keep = p.prune(element, at.step(strconv.Itoa(i)))
		whole = whole && keep
	}
	return elements, whole // A list that lacked an element would not be adopted. One that is left out is carried.
}

func isPreserved(cursor rules.Cursor) bool {
	for rule := range cursor.Rules() {
		if rule.Kind == rules.Preserve && rule.When == nil && rule.Where == nil && !rule.IfGreater {
			return true
		}
	}
	return false
}

func (p *pruner) hasOwnObject(list jsontext.Pointer, element any) bool {
	child, _ := element.(map[string]any)
	id, _ := child["id"].(string)
	name, _ := child["name"].(string)
	return p.isBelow(id) && p.imported(id) || p.imported(p.id.String()+"/"+list.LastToken()+"/"+name)
}

func (p *pruner) isBelow(id string) bool {
	return strings.HasPrefix(strings.ToLower(id), p.id.Key()+"/")
}

// principal matches what Azure assigns to an identity. Anywhere else, as in a role assignment, users set it.
var principal = regexp.MustCompile("(principal|client|tenant|app|application)id$")

// isAssigned reports whether Azure sets a member of the object, whatever a request says.
func (p *pruner) isAssigned(at jsontext.Pointer, name string, object map[string]any) bool {
	key, kind := strings.ToLower(name), strings.ToLower(path.Base(p.id.Type()))
	id, _ := object["id"].(string)
	isEmbeddedChild := p.isBelow(id) && object["name"] != nil
	switch {
	case membername.Of([]byte(name)).IsBookkeeping():
		return true
	case key == "id", key == "systemdata":
		return at == "" || isEmbeddedChild
	case key == "name", key == "type":
		return at == "" // Traffic Manager refuses an embedded endpoint that has no type.
	case principal.MatchString(key):
		return jsontext.Pointer("/identity").Contains(at) || kind == "userassignedidentities"
	}
	// A mark that names another resource, such as sourceServerId, is a reference.
	text, _ := object[name].(string)
	return (at == "" || at.LastToken() == "properties") && membername.MarksIncarnation(kind, key) && !secret.IsID(text)
}

// addWriteOnly adds the sensitive and write-only paths that Azure does not show, where it shows the object that would hold them.
func (p *pruner) addWriteOnly(set *rules.Set, shown []secret.Value) {
	for _, rule := range set.Rules() {
		if rule.Kind != rules.Sensitive && rule.Kind != rules.WriteOnly || strings.Contains(path.Base(rule.Path), "*") {
			continue
		}
		for _, object := range p.objects {
			at := object + "/" + path.Base(rule.Path)
			matches, _ := path.Match(strings.ToLower(rule.Path), strings.ToLower(at))
			isShown := func(v secret.Value) bool {
				return jsontext.Pointer(at).Contains(jsontext.Pointer(v.Path))
			}
			if matches && !slices.ContainsFunc(shown, isShown) {
				p.hidden = append(p.hidden, at)
			}
		}
	}
}
