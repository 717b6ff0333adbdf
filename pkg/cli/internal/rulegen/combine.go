package rulegen

import (
	"slices"
	"strings"
)

// combine adds to a type's rules those that the Swagger alone gives it, unless the type's own definitions refute them.
// Thousands of other types and old api-versions raise a doubt about nearly any name, and the Swagger, which has the
// PATCH models too, is the better witness. Entries after the first hold for some api-versions only.
func combine(r *resource, e, fromSwagger entry) []entry {
	e.Preserve = union(e.Preserve, fromSwagger.Preserve)
	e.Sensitive = outermost(union(e.Sensitive, fromSwagger.Sensitive))
	e.Ignore = slices.DeleteFunc(e.Ignore, func(path string) bool { return slices.Contains(fromSwagger.Preserve, path) })

	var limited []entry
	for _, path := range fromSwagger.Ignore {
		f := r.root.at(path)
		switch {
		case slices.Contains(e.Ignore, path):
		case f == nil || !f.input:
			e.Ignore = append(e.Ignore, path)
		default:
			versions := r.versionsOtherThan(f.acceptedAt)
			if i := slices.IndexFunc(limited, func(e entry) bool { return slices.Equal(e.APIVersion, versions) }); i >= 0 {
				limited[i].Ignore = append(limited[i].Ignore, path)
			} else if versions != nil {
				limited = append(limited, entry{Type: e.Type, APIVersion: versions, Ignore: []string{path}})
			}
		}
	}
	e.Ignore = outermost(e.Ignore)
	e.ReadOnly = slices.DeleteFunc(e.ReadOnly, func(path string) bool { return covers(e.Ignore, path) })

	if versions := r.versionsOtherThan(r.putAt); versions != nil && fromSwagger.WriteWith != "" {
		limited = append(limited, entry{Type: e.Type, APIVersion: versions, WriteWith: fromSwagger.WriteWith})
	}
	return append([]entry{e}, limited...)
}

func union(a, b []string) []string {
	return append(a, slices.DeleteFunc(slices.Clone(b), func(path string) bool { return slices.Contains(a, path) })...)
}

// covers reports whether a path is one of the others, or lies within one.
func covers(others []string, path string) bool {
	return slices.ContainsFunc(others, func(other string) bool { return strings.HasPrefix(path+"/", other+"/") })
}

// outermost drops the paths that lie within another.
func outermost(paths []string) []string {
	return slices.DeleteFunc(slices.Clone(paths), func(path string) bool {
		return slices.ContainsFunc(paths, func(outer string) bool { return strings.HasPrefix(path, outer+"/") })
	})
}
