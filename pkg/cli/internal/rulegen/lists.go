package rulegen

import (
	"bytes"
	"fmt"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
)

// The lists that package knowntypes reads.
const (
	typeListName      = "types.txt"
	schemaListName    = "schemas.txt"
	immutableListName = "immutable.txt"
)

// lists returns every type with its newest api-version, the folders of Bicep's definitions with their api-versions,
// and the paths of each type that cannot be changed.
func (all resources) lists() []File {
	types, immutable, versions := map[string][]string{}, map[string][]string{}, map[string][]string{}
	for _, r := range all {
		types[r.name] = strings.Fields(r.newestVersion())
		if paths := r.root.immutablePaths(""); len(paths) > 0 {
			immutable[r.name] = paths
		}
		for _, file := range r.files {
			if folders := strings.Split(file, "/"); len(folders) >= 4 {
				folders = folders[len(folders)-4:] // SERVICE/PROVIDER/VERSION/types.json
				folder := folders[0] + "/" + folders[1]
				versions[folder] = slices.Sorted(slices.Values(union(versions[folder], folders[2:3])))
			}
		}
	}
	return []File{listOf(typeListName, types), listOf(schemaListName, versions), listOf(immutableListName, immutable)}
}

// listOf has a line for each key, in the order of their lower case.
func listOf(name string, words map[string][]string) File {
	lines := map[string]string{}
	for key, rest := range words {
		lines[strings.ToLower(key)] = strings.Join(append([]string{key}, rest...), " ")
	}
	text := bytes.NewBufferString(credit)
	for _, line := range sorted(lines) {
		fmt.Fprintln(text, line)
	}
	return File{name, text.Bytes()}
}

// immutablePaths returns the outermost places that the Swagger lets a request set at creation only. It passes over
// those in a collection, since removing the element and adding another may change them.
func (f *field) immutablePaths(at jsontext.Pointer) (paths []string) {
	if f == nil {
		return nil
	}
	for key, member := range sorted(f.members) {
		switch path := at.AppendToken(member.name); {
		case path == "/location", path == "/tags": // No type can change the first, and every type the second, whatever its marks say.
		case !member.input, strings.ContainsAny(key, " *"):
		case slices.Contains(member.mutability, "create") && !slices.Contains(member.mutability, "update"):
			paths = append(paths, string(path))
		default:
			paths = append(paths, member.immutablePaths(path)...)
		}
	}
	return paths
}
