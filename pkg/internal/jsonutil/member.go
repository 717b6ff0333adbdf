package jsonutil

import "strings"

// Spelling returns the name as the object has it, falling back on another letter case, and otherwise as it is.
func Spelling(object map[string]any, name string) string {
	if _, ok := object[name]; ok {
		return name
	}
	var match string
	for key := range object {
		if strings.EqualFold(key, name) {
			match = max(match, key) // the same one each time
		}
	}
	if match == "" {
		return name
	}
	return match
}

// Member returns a member of an object in any letter case, or nil.
func Member(node any, name string) any {
	members, _ := node.(map[string]any)
	return members[Spelling(members, name)]
}

// Merge returns the JSON text of body with the values of a tree. Objects are merged, and their names match in any letter case.
func Merge(body []byte, values any) ([]byte, error) {
	tree, err := Decode(body)
	if err != nil {
		return nil, err
	}
	return Encode(merge(tree, values))
}

func merge(tree, values any) any {
	object, isObject := tree.(map[string]any)
	members, hasMembers := values.(map[string]any)
	if !isObject || !hasMembers {
		return values
	}
	for name, value := range members {
		name = Spelling(object, name)
		object[name] = merge(object[name], value)
	}
	return object
}
