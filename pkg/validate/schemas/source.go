// Package schemas reads Bicep's definitions of Azure's resource types, and checks bodies against them.
// It is not part of the library that the manual describes, and may change in any release.
package schemas

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"path"
	"slices"
	"strings"
	"sync"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"golang.org/x/sync/errgroup"

	"github.com/putless/putless/pkg/internal/textutil"
	"github.com/putless/putless/pkg/rules/biceptypes"
	"github.com/putless/putless/pkg/rules/knowntypes"
)

// Type is a resource type at an api-version.
type Type struct{ Name, APIVersion string }

func (t Type) String() string { return t.Name + "@" + t.APIVersion }

// release is the part of a file's path that the type gives: PROVIDER/VERSION.
func (t Type) release() string {
	provider, _, _ := strings.Cut(t.Name, "/")
	return strings.ToLower(provider + "/" + t.APIVersion)
}

// Lookup has the schema of a type, or the reason why there is none.
type Lookup struct {
	Resource *Resource
	Err      error
}

// ErrUnknown says that the schemas could be read, and do not have the type at that api-version.
var ErrUnknown = errors.New("there is no such schema")

// Source is where schemas are read from.
type Source struct {
	store store
	// Progress, if set, is called after each provider's api-version, one call at a time.
	Progress func(done, total int)
}

// store has the files SERVICE/PROVIDER/VERSION/types.json.
type store interface {
	// folders returns each SERVICE/PROVIDER/VERSION that may have a release, beyond those that are listed as having it. Those that are at hand come first.
	folders(release string, listed []string) []string
	// read passes the text of a file to parse. It fails with fs.ErrNotExist if there is none.
	read(ctx context.Context, name string, parse func([]byte) error) error
}

// downloads bounds the files that are read at once, each of which takes megabytes while it is parsed.
const downloads = 4

// Load looks up each of the types.
func (s *Source) Load(ctx context.Context, types []Type) map[Type]Lookup {
	byRelease := map[string][]Type{}
	for _, t := range types {
		byRelease[t.release()] = append(byRelease[t.release()], t)
	}
	var (
		mu    sync.Mutex
		group errgroup.Group
		done  int
	)
	all := map[Type]Lookup{}
	group.SetLimit(downloads)
	for release, wanted := range byRelease {
		group.Go(func() error {
			found := s.loadRelease(ctx, release, wanted)
			mu.Lock()
			defer mu.Unlock()
			maps.Copy(all, found)
			if done++; s.Progress != nil {
				s.Progress(done, len(byRelease))
			}
			return nil
		})
	}
	_ = group.Wait() // Each type has its own error.
	return all
}

// loadRelease reads one folder after another until it has all the types, since several services may share a provider.
func (s *Source) loadRelease(ctx context.Context, release string, wanted []Type) map[Type]Lookup {
	found, listed := map[Type]Lookup{}, listedFolders(release)
	var missing, unreadable error
	for _, folder := range s.store.folders(release, listed) {
		var file map[string]*Resource
		name := folder + "/types.json"
		switch err := s.store.read(ctx, name, func(text []byte) (err error) {
			file, err = parse(text)
			return err
		}); {
		case errors.Is(err, fs.ErrNotExist) && slices.Contains(listed, folder):
			missing = fmt.Errorf("the schema %s is missing from %s", name, s.store)
		case err != nil && !errors.Is(err, fs.ErrNotExist):
			unreadable = fmt.Errorf("the schema %s %w", name, err)
		}
		for _, t := range wanted {
			if resource := file[strings.ToLower(t.String())]; resource != nil {
				found[t] = Lookup{Resource: resource}
			}
		}
		if len(found) == len(wanted) {
			break
		}
	}
	for _, t := range wanted {
		switch _, ok := found[t]; {
		case ok:
		case unreadable != nil:
			found[t] = Lookup{Err: unreadable}
		case missing != nil && knowntypes.Has(t.Name):
			found[t] = Lookup{Err: missing}
		default:
			found[t] = Lookup{Err: ErrUnknown}
		}
	}
	return found
}

// listedFolders returns those that have the release at the commit of DefaultURL.
func listedFolders(release string) (folders []string) {
	provider, version := path.Split(release)
	for folder, versions := range knowntypes.SchemaFolders(path.Clean(provider)) {
		if slices.Contains(versions, version) {
			folders = append(folders, folder+"/"+version)
		}
	}
	slices.Sort(folders)
	return folders
}

// damaged is the error of a file that cannot be parsed.
type damaged struct{ cause error }

func (d damaged) Error() string { return "is damaged: " + d.cause.Error() }

// parse returns the resources of a file by TYPE@VERSION in lower case.
func parse(data []byte) (map[string]*Resource, error) {
	text, err := textutil.Decode(data)
	var file []biceptypes.Type
	if err == nil && json.Unmarshal(text, &file, jsontext.AllowDuplicateNames(true)) != nil {
		err = errors.New("it is not a JSON array of Bicep's types")
	}
	if err == nil {
		err = biceptypes.Link(file)
	}
	resources := map[string]*Resource{}
	for i := 0; err == nil && i < len(file); i++ {
		switch t := &file[i]; {
		case t.Kind == biceptypes.Union && slices.ContainsFunc(t.Variants, func(v *biceptypes.Ref) bool { return v.To.Kind == biceptypes.Union }):
			t.Kind = biceptypes.Any // Bicep nests no unions. One that held itself would never end.
		case t.Kind == "":
			err = fmt.Errorf("/%d has no $type", i)
		case t.Kind == biceptypes.Resource && t.Body.To.Kind != biceptypes.Object && t.Body.To.Kind != biceptypes.Discriminated:
			err = fmt.Errorf("the body of %.200s is not an object", t.Name)
		case t.Kind == biceptypes.Resource:
			resources[strings.ToLower(t.Name)] = newResource(t)
		}
	}
	if err == nil && len(file) == 0 {
		err = errors.New("it has no types")
	}
	if err != nil {
		return nil, damaged{err}
	}
	return resources, nil
}
