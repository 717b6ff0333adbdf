package simulation

import (
	"encoding/json"
	"fmt"
	"path"
	"slices"
	"strings"
)

const (
	rulesPath   = "/properties/rules"
	networkPath = "/properties/network"

	// declaredValue is what a manifest has at each of its optional places.
	declaredValue = "ours"
)

// optional is the set of values that a manifest declares beside those that it always has.
type optional int

const (
	costTag optional = 1 << iota
	networkMode
	ruleA
	ruleB
	// noteOfA is a member of ruleA.
	noteOfA

	everything = costTag | networkMode | ruleA | ruleB | noteOfA
)

// members returns the JSON to add to the tags and to the properties.
func (o optional) members() (tags, properties string) {
	text := func(value optional, format string) string {
		if o&value == 0 {
			return ""
		}
		return fmt.Sprintf(format, declaredValue)
	}
	rules := text(ruleA, `, {"name": "a", "port": %q`+text(noteOfA, `, "note": %q`)+`}`) + text(ruleB, `, {"name": "b", "port": %q}`)
	if rules != "" {
		rules = `, "rules": [` + rules[len(", "):] + `]`
	}
	return text(costTag, `, "cost": %q`), text(networkMode, `, "network": {"mode": %q}`) + rules
}

// values are those of a body, by path. A rule goes by its name, as in /properties/rules/a/port.
type values map[string]string

// unsettable are the members that the provider sets or hides.
var unsettable = []string{"policy", "provisioningState", "resourceGuid", "seenAt", "changedAt", "usage", "nodes", "password"}

func (w *world) valuesIn(body []byte) values {
	var tree struct{ Tags, Properties map[string]any }
	if len(body) > 0 {
		w.check(json.Unmarshal(body, &tree))
	}
	all := values{}
	all.add("/tags", tree.Tags)
	all.add("/properties", tree.Properties)
	return all
}

func (w *world) valuesInAzure() values { return w.valuesIn([]byte(w.azure.Value(widgetID, ""))) }

func (v values) add(at string, value any) {
	switch value := value.(type) {
	case map[string]any:
		for name, member := range value {
			if !slices.Contains(unsettable, name) {
				v.add(at+"/"+name, member)
			}
		}
	case []any:
		for _, rule := range value {
			v.add(fmt.Sprint(at, "/", rule.(map[string]any)["name"]), rule)
		}
	default:
		v[at] = fmt.Sprint(value)
	}
}

func (v values) hasBeneath(ancestor string) bool {
	for at := range v {
		if isBeneath(at, ancestor) {
			return true
		}
	}
	return false
}

// ruleNamePath returns the path of the name of the rule that holds a value, or "".
func ruleNamePath(at string) string {
	if !isBeneath(at, rulesPath) {
		return ""
	}
	return path.Dir(at) + "/name"
}

// set changes a value from outside, and removes it if the new one is "". A rule goes with its name.
func (w *world) set(at, value string) {
	var patch any
	if value != "" {
		patch = value
	}
	if isBeneath(at, rulesPath) {
		at, patch = rulesPath, w.rulesWith(path.Base(path.Dir(at)), path.Base(at), value)
	}
	for _, name := range slices.Backward(strings.Split(at, "/")[1:]) {
		patch = map[string]any{name: patch}
	}
	text, err := json.Marshal(patch)
	w.check(err)
	w.edit(string(text))
}

func (w *world) rulesWith(name, member, value string) []map[string]string {
	rules := []map[string]string{}
	if text := w.azure.Value(widgetID, rulesPath); text != "" {
		w.check(json.Unmarshal([]byte(text), &rules))
	}
	switch at := slices.IndexFunc(rules, func(rule map[string]string) bool { return rule["name"] == name }); {
	case at < 0 && value != "":
		// At the top, it shifts the index of every other.
		return slices.Insert(rules, 0, map[string]string{"name": name, member: value})
	case at < 0:
	case value != "":
		rules[at][member] = value
	case member == "name":
		return slices.Delete(rules, at, at+1)
	default:
		delete(rules[at], member)
	}
	return rules
}
