package knowntypes

import (
	"iter"
	"path"
	"strings"

	"github.com/putless/putless/ignorerules"
)

// linesOf yields the first word of each line of a generated list, and the rest of the line.
func linesOf(name string) iter.Seq2[string, string] {
	text, err := ignorerules.Files.ReadFile("generated/" + name)
	if err != nil {
		panic(err) // The file is compiled in.
	}
	return func(yield func(string, string) bool) {
		for line := range strings.Lines(string(text)) {
			if first, rest, _ := strings.Cut(strings.TrimSpace(line), " "); first != "#" && !yield(first, rest) {
				return
			}
		}
	}
}

// SchemaFolders returns the folders of Azure/bicep-types-az that describe a provider, as SERVICE/PROVIDER, with the api-versions in each.
func SchemaFolders(provider string) map[string][]string {
	folders := map[string][]string{}
	for folder, versions := range linesOf("schemas.txt") {
		if strings.EqualFold(path.Base(folder), provider) {
			folders[folder] = strings.Fields(versions)
		}
	}
	return folders
}

// Immutable returns the paths that Azure's Swagger lets a request set only when it creates the resource. Few providers mark any.
func Immutable(resourceType string) []string {
	for name, paths := range linesOf("immutable.txt") {
		if strings.EqualFold(name, resourceType) {
			return strings.Fields(paths)
		}
	}
	return nil
}
