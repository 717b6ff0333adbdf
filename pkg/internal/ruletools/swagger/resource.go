package swagger

import (
	"fmt"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"
)

// maxTypesPerPath bounds what the enums of one path multiply to.
const maxTypesPerPath = 256

// resource is one resource type, over all the files and api-versions that describe it.
type resource struct {
	name           string
	hasGet, hasPut bool
	models         []model
	root           *field
}

// model is the schema of a body, or of a place within one.
type model struct {
	schema *schema
	// input is set if a PUT or a PATCH accepts a value here.
	input bool
	// returned is set if it is part of a GET's reply.
	returned bool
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

func (r *resource) isBelow(ancestor *resource) bool {
	return strings.HasPrefix(strings.ToLower(r.name), strings.ToLower(ancestor.name)+"/")
}

// writableTypes returns the types that have a PUT.
func (l library) writableTypes() (resources, error) {
	all := resources{}
	for file, doc := range sorted(l) {
		for _, paths := range []map[string]pathItem{doc.Paths, doc.ExtraPaths} {
			for template, item := range sorted(paths) {
				for _, op := range []*operation{item.Put, item.Patch, item.Get} {
					if op == nil {
						continue
					}
					if err := l.addOperation(all, file, template, item, op); err != nil {
						return nil, err
					}
				}
			}
		}
	}
	maps.DeleteFunc(all, func(_ string, r *resource) bool { return !r.hasPut })
	all.addParentsOfConnections()
	return all, nil
}

// addParentsOfConnections adds the types that are known only from their private endpoint connections.
func (all resources) addParentsOfConnections() {
	for key, r := range sorted(all) {
		if parent := path.Dir(key); r.isPrivateEndpointConnection() && strings.Contains(parent, "/") && all[parent] == nil {
			all[parent] = &resource{name: path.Dir(r.name), hasGet: true}
		}
	}
}

func (l library) addOperation(all resources, file, template string, item pathItem, op *operation) error {
	segments := typeSegments(template)
	if segments == nil {
		return nil
	}
	enums := map[string][]any{}
	var models []model
	for _, p := range slices.Concat(item.Parameters, op.Parameters) {
		in := file
		if p.Ref != "" {
			var err error
			if p, in, err = resolve(l, file, p.Ref, "parameters", func(d *document) map[string]parameter { return d.Parameters }); err != nil {
				return err
			}
		}
		if p.In == "path" {
			enums["{"+p.Name+"}"] = p.Enum
		} else if p.In == "body" && p.Schema != nil && op != item.Get {
			l.linkSchema(in, p.Schema)
			models = append(models, model{schema: p.Schema, input: true})
		}
	}
	if op == item.Get {
		reply, in := op.Responses["200"], file
		if reply.Ref != "" {
			var err error
			if reply, in, err = resolve(l, file, reply.Ref, "responses", func(d *document) map[string]response { return d.Responses }); err != nil {
				return err
			}
		}
		if reply.Schema != nil {
			l.linkSchema(in, reply.Schema)
			models = append(models, model{schema: reply.Schema, returned: true})
		}
	}

	names, err := typeNames(segments, enums)
	if err != nil {
		return fmt.Errorf("%s: path %q: %w", file, template, err)
	}
	for _, name := range names {
		key := strings.ToLower(name)
		if all[key] == nil {
			all[key] = &resource{name: name}
		}
		r := all[key]
		r.name = min(r.name, name) // Capitals sort first, and Microsoft.Insights reads better.
		r.hasGet, r.hasPut = r.hasGet || op == item.Get, r.hasPut || op == item.Put
		r.models = append(r.models, models...)
	}
	return nil
}

var resourceGroupPath = regexp.MustCompile(`(?i)^subscriptions/[^/]+/resourcegroups/[^/]+$`)

// typeSegments returns the provider and type segments of a path that names one resource, or nil.
// The last provider counts, which makes an extension resource the same type at every scope.
func typeSegments(template string) []string {
	template, _, _ = strings.Cut(template, "?")
	template = strings.Trim(template, "/")
	if resourceGroupPath.MatchString(template) {
		return []string{"Microsoft.Resources", "resourceGroups"}
	}
	parts := strings.Split(template, "/")
	// Steps of two from the end: a path of any other length is a collection or an action.
	var segments []string
	for i := len(parts) - 2; i >= 0; i -= 2 {
		if strings.EqualFold(parts[i], "providers") {
			if segments == nil {
				return nil
			}
			segments = append(segments, parts[i+1])
			slices.Reverse(segments)
			return segments
		}
		segments = append(segments, parts[i])
	}
	return nil
}

var plainSegment = regexp.MustCompile(`^\w[\w.-]*$`)

// typeNames spells out a segment that is a parameter, as the record type of a DNS zone is. One with no enum names no type.
func typeNames(segments []string, enums map[string][]any) ([]string, error) {
	names := []string{""}
	for _, segment := range segments {
		var longer []string
		for _, choice := range slices.Concat(enums[segment], []any{segment}) {
			if text, ok := choice.(string); ok && plainSegment.MatchString(text) {
				for _, name := range names {
					longer = append(longer, strings.TrimPrefix(name+"/"+text, "/"))
				}
			}
		}
		if names = longer; len(names) > maxTypesPerPath {
			return nil, fmt.Errorf("stands for more than %d types", maxTypesPerPath)
		}
	}
	return names, nil
}
