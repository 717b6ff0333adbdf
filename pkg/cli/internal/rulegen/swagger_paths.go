package rulegen

import (
	"errors"
	"fmt"
	"io/fs"
	"path"
	"regexp"
	"slices"
	"strings"
)

// maxTypesPerPath bounds what the enums of one path multiply to.
const maxTypesPerPath = 256

// addSwagger adds what the Swagger files below dir say about each type.
func (all resources) addSwagger(dir fs.FS) error {
	l := library{}
	if err := readJSONFiles(dir, l.add); err != nil {
		return err
	}
	if len(l) == 0 {
		return errors.New("no Swagger 2.0 file found")
	}
	l.link()
	for file, doc := range sorted(l) {
		for _, paths := range []map[string]pathItem{doc.Paths, doc.ExtraPaths} {
			for template, item := range sorted(paths) {
				for _, op := range []*operation{item.Put, item.Patch, item.Get, item.Delete} {
					if op == nil {
						continue
					}
					if err := l.addOperation(all, file, template, item, op); err != nil {
						return err
					}
				}
			}
		}
	}
	return nil
}

func (l library) addOperation(all resources, file, template string, item pathItem, op *operation) error {
	segments := typeSegments(template)
	if segments == nil {
		return nil
	}
	enums := map[string][]any{}
	var models []model
	needsETag := false
	for _, p := range slices.Concat(item.Parameters, op.Parameters) {
		in := file
		if p.Ref != "" {
			var err error
			if p, in, err = resolve(l, file, p.Ref, "parameters", func(d *document) map[string]parameter { return d.Parameters }); err != nil {
				return err
			}
		}
		switch {
		case p.In == "path":
			enums["{"+p.Name+"}"] = p.Enum
		case p.In == "header" && strings.EqualFold(p.Name, "If-Match"):
			needsETag = p.Required
		case p.In == "body" && p.Schema != nil && (op == item.Put || op == item.Patch):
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
		r := all.add(name, l[file].Info.Version)
		switch op {
		case item.Get:
			r.hasGet = true
			r.emptyMeansAbsent = r.emptyMeansAbsent || absenceWording.MatchString(op.Responses["204"].Description)
		case item.Put:
			r.hasPut, r.putInSwagger = true, true
			r.addNames(namesAt(template, enums))
		case item.Patch:
			r.hasPatch = true
		case item.Delete:
			r.hasDelete = true
			r.addNames(namesAt(template, enums))
			r.deleteNeedsETag = r.deleteNeedsETag || needsETag
		}
		r.models = append(r.models, models...)
	}
	return nil
}

// namesAt returns the names that the last segment of a path is limited to, or nil if it takes any.
func namesAt(template string, enums map[string][]any) []string {
	template, _, _ = strings.Cut(template, "?")
	last := path.Base(template)
	if !strings.Contains(last, "{") {
		return []string{last}
	}
	var names []string
	for _, choice := range enums[last] {
		names = append(names, fmt.Sprint(choice))
	}
	return names
}

// absenceWording tells a 204 that means "not there" from one that means "there, with nothing to show".
var absenceWording = regexp.MustCompile(`(?i)not? (been )?(found|exist)|n't exist`)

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
