package rulegen

import (
	"maps"
	"path"
	"slices"
	"strings"
)

// resource is one resource type, over all the files and api-versions that describe it.
type resource struct {
	name                     string
	apiVersions              []string
	hasGet, hasPut, hasPatch bool
	// putInSwagger is set if the Swagger has a PUT, and so would have the DELETE too. Bicep's definitions know nothing of DELETE.
	putInSwagger, hasDelete bool
	// fixedNames are those that a PUT or a DELETE is limited to, in lower case. freeName is set if one of them takes any name.
	fixedNames []string
	freeName   bool
	// isExtension is set if it can be written on a resource of another type.
	isExtension bool
	// putAt is the api-versions at which Bicep's definitions have a PUT.
	putAt []string
	// files are those of Bicep's definitions that describe it.
	files []string
	// deleteNeedsETag is set if a DELETE requires If-Match, and emptyMeansAbsent if a GET is said to answer 204 for what is not there.
	deleteNeedsETag, emptyMeansAbsent bool
	models                            []model
	// copies are further definitions of its body, by which other types embed it or refer to it.
	copies []*schema
	root   *field
}

// model is the schema of a body, or of a place within one.
type model struct {
	schema *schema
	// input is set if a PUT or a PATCH accepts a value here.
	input bool
	// returned is set if it is part of a GET's reply.
	returned bool
	// apiVersion is set for Bicep's definitions.
	apiVersion string
}

// resources holds types by lower-case name.
type resources map[string]*resource

func (r *resource) provider() string {
	provider, _, _ := strings.Cut(strings.ToLower(r.name), "/")
	return provider
}

// kind is the last segment of the type, in lower case.
func (r *resource) kind() string { return strings.ToLower(path.Base(r.name)) }

func (r *resource) isPrivateEndpointConnection() bool {
	return r.kind() == "privateendpointconnections"
}

func (r *resource) isChild() bool { return strings.Count(r.name, "/") > 1 }

// addNames notes the names that one operation is limited to. With none, it takes any.
func (r *resource) addNames(names []string) {
	r.freeName = r.freeName || len(names) == 0
	for _, name := range names {
		if name = strings.ToLower(name); !slices.Contains(r.fixedNames, name) {
			r.fixedNames = append(r.fixedNames, name)
		}
	}
}

func (r *resource) isChildOf(parent *resource) bool {
	return strings.EqualFold(r.name[:strings.LastIndexByte(r.name, '/')], parent.name)
}

func (r *resource) isBelow(ancestor *resource) bool {
	return strings.HasPrefix(strings.ToLower(r.name), strings.ToLower(ancestor.name)+"/")
}

// add returns the type of a name, new if need be, and notes an api-version of it.
func (all resources) add(name, apiVersion string) *resource {
	key := strings.ToLower(name)
	if all[key] == nil {
		all[key] = &resource{name: name}
	}
	r := all[key]
	r.name = min(r.name, name) // Capitals sort first, and Microsoft.Insights reads better.
	if datedVersion.MatchString(apiVersion) && !slices.Contains(r.apiVersions, apiVersion) {
		r.apiVersions = append(r.apiVersions, apiVersion)
	}
	return r
}

// writable returns the types that get rules: those with a PUT or a PATCH, and the parents of private endpoint connections.
func (all resources) writable() resources {
	chosen := maps.Clone(all)
	maps.DeleteFunc(chosen, func(_ string, r *resource) bool { return !r.hasPut && !r.isWrittenByPatch() })
	for key, r := range sorted(chosen) {
		if parent := path.Dir(key); r.isPrivateEndpointConnection() && strings.Contains(parent, "/") && chosen[parent] == nil {
			chosen[parent] = &resource{name: path.Dir(r.name), hasGet: true}
		}
	}
	return chosen
}

func (r *resource) isWrittenByPatch() bool { return r.hasPatch && r.hasGet && !r.hasPut }
