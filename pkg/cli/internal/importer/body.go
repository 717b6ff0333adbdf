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

// pruner cuts a GET's body down to a request. When unsure it keeps a value, since a PUT may erase what is left out.
type pruner struct {
	id       arm.ID
	imported func(id string) bool
	isSecret map[jsontext.Pointer]bool
	// objects are those that are kept, and secrets the values that were taken out of them.
	objects, secrets []string
}

// harmless matches the values of switches such as passwordAuth, whose drift must not go unseen for their names.
var harmless = regexp.MustCompile("(?i)^(|enabled|disabled|true|false|none)$")

// writable returns the request that a body stands for, and the paths of the secrets that it lacks.
func writable(id arm.ID, set *rules.Set, body []byte, imported func(id string) bool) (request []byte, secrets []string, err error) {
	tree, err := jsonutil.Decode(body)
	if err != nil {
		return nil, nil, err
	}
	p := &pruner{id: id, imported: imported, isSecret: map[jsontext.Pointer]bool{}}
	scan := secret.Scan(body, set.Sensitive)
	for _, value := range scan.Values {
		p.isSecret[jsontext.Pointer(value.Path)] = !harmless.MatchString(value.Text) && (value.Sensitive || scan.Named(value.Path) || secret.HasCredential(value.Text))
	}
	tree, _ = p.prune(tree, "", set.Root(), false)
	p.addWriteOnly(set, scan)
	slices.Sort(p.secrets)
	request, err = jsonutil.Encode(tree)
	return request, slices.Compact(p.secrets), err
}

func (p *pruner) prune(value any, at jsontext.Pointer, cursor rules.Cursor, userData bool) (kept any, keep bool) {
	if cursor.Has(rules.Ignore) {
		return nil, false
	}
	if p.isSecret[at] {
		p.secrets = append(p.secrets, string(at))
		return nil, false
	}
	switch value := value.(type) {
	case map[string]any:
		p.objects = append(p.objects, string(at))
		members := map[string]any{}
		for name, member := range value {
			if !userData && (member == nil || p.isAssigned(at, name, value)) {
				continue
			}
			inUserData := userData || membername.Of([]byte(name)) == membername.UserData
			if kept, keep := p.prune(member, at.AppendToken(name), cursor.Step(name), inUserData); keep {
				members[name] = kept
			}
		}
		return members, true
	case []any:
		// Declaring a list of children, even an empty one, would have a PUT delete those that are not in it.
		if isPreserved(cursor) && (len(value) == 0 || slices.ContainsFunc(value, func(element any) bool { return p.hasOwnObject(at, element) })) {
			return nil, false
		}
		elements := make([]any, len(value))
		for i, element := range value {
			index := strconv.Itoa(i)
			if elements[i], keep = p.prune(element, at.AppendToken(index), cursor.Step(index), userData); !keep {
				if p.isSecret[at.AppendToken(index)] {
					p.secrets = append(p.secrets, string(at))
				}
				return nil, false // With an element missing, the array would not be adopted.
			}
		}
		return elements, true
	}
	return value, true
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
	case key == "id", key == "type", key == "systemdata":
		return at == "" || isEmbeddedChild
	case key == "name":
		return at == ""
	case principal.MatchString(key):
		return jsontext.Pointer("/identity").Contains(at) || kind == "userassignedidentities"
	}
	// A mark that names another resource, such as sourceServerId, is a reference.
	text, _ := object[name].(string)
	return (at == "" || at.LastToken() == "properties") && membername.MarksIncarnation(kind, key) && !secret.IsID(text)
}

// addWriteOnly adds the sensitive paths that Azure does not show, where the object that would hold them is declared.
func (p *pruner) addWriteOnly(set *rules.Set, shown secret.Body) {
	for _, rule := range set.Rules() {
		if rule.Kind != rules.Sensitive || strings.Contains(path.Base(rule.Path), "*") {
			continue
		}
		for _, object := range p.objects {
			at := object + "/" + path.Base(rule.Path)
			matches, _ := path.Match(strings.ToLower(rule.Path), strings.ToLower(at))
			isShown := func(v secret.Value) bool {
				return v.Text != "" && jsontext.Pointer(at).Contains(jsontext.Pointer(v.Path))
			}
			if matches && !slices.ContainsFunc(shown.Values, isShown) {
				p.secrets = append(p.secrets, at)
			}
		}
	}
}
