package tenant

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"slices"
	"strings"
	"sync/atomic"

	"go.yaml.in/yaml/v3"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/putless/putless/pkg/arm"
	"github.com/putless/putless/pkg/internal/filewatch"
	"github.com/putless/putless/pkg/internal/textutil"
	"github.com/putless/putless/pkg/internal/yamlerror"
)

// Scopes says where in Azure the namespaces that it lists may use the operator's own credential. A nil *Scopes lists none.
type Scopes struct {
	path        string
	loaded      []byte
	byNamespace atomic.Pointer[map[string][]string]
}

// LoadScopes reads a YAML map from namespaces to lists of ARM IDs.
func LoadScopes(path string) (*Scopes, error) {
	s := &Scopes{path: path}
	_, err := s.replace(s.read())
	return s, err
}

func (s *Scopes) of(namespace string) (scopes []string, listed bool) {
	if s != nil {
		scopes, listed = (*s.byNamespace.Load())[namespace]
	}
	return scopes, listed
}

// covers reports whether id is one of the scopes, or lies below one.
func covers(scopes []string, id arm.ID) bool {
	return slices.ContainsFunc(scopes, func(scope string) bool {
		// Compare in both cases, since either alone confuses some letters: the Kelvin sign lowers to k.
		return strings.HasPrefix(id.Key()+"/", strings.ToLower(scope)) && strings.HasPrefix(strings.ToUpper(id.String())+"/", strings.ToUpper(scope))
	})
}

// Watch follows the file until ctx ends. For each change it reports the namespaces affected, or why the old scopes stay.
func (s *Scopes) Watch(ctx context.Context, report func(changed []string, err error)) {
	filewatch.Poll(ctx, s.loaded, s.read, func(data []byte, err error) { report(s.replace(data, err)) })
}

func (s *Scopes) read() ([]byte, error) { return os.ReadFile(s.path) }

// replace takes the results of read.
func (s *Scopes) replace(data []byte, readErr error) (changed []string, err error) {
	if readErr != nil {
		return nil, readErr
	}
	s.loaded = data
	next, err := parseScopes(data)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", s.path, err)
	}
	if before := s.byNamespace.Swap(&next); before != nil {
		both := maps.Clone(*before)
		maps.Copy(both, next)
		changed = slices.DeleteFunc(slices.Sorted(maps.Keys(both)), func(name string) bool {
			was, wasListed := (*before)[name]
			is, isListed := next[name]
			return wasListed == isListed && slices.Equal(was, is)
		})
	}
	return changed, nil
}

// parseScopes ends each scope in a slash, so that a prefix matches whole segments.
func parseScopes(data []byte) (map[string][]string, error) {
	text, err := textutil.Decode(data)
	if err != nil {
		return nil, err
	}
	var listed map[string][]string
	decoder := yaml.NewDecoder(bytes.NewReader(text))
	if err := decoder.Decode(&listed); err != nil && !errors.Is(err, io.EOF) {
		return nil, fmt.Errorf("it must map namespaces to lists of ARM IDs, as in `shop: [/subscriptions/ID/resourceGroups/shop]`: %w",
			yamlerror.Explain(err, text, func(part []byte) error { return yaml.Unmarshal(part, new(map[string][]string)) }))
	}
	if err := decoder.Decode(new(yaml.Node)); !errors.Is(err, io.EOF) {
		return nil, errors.New("it must hold one YAML document")
	}
	prefixes := map[string][]string{}
	for _, namespace := range slices.Sorted(maps.Keys(listed)) {
		if len(validation.IsDNS1123Label(namespace)) > 0 {
			return nil, fmt.Errorf("%.80q is not the name of a namespace, and patterns are not supported", namespace)
		}
		prefixes[namespace] = nil // With no scope it is still listed, and so limited.
		for _, scope := range listed[namespace] {
			bare := strings.TrimSuffix(scope, "/")
			if strings.Contains(scope, "*") {
				return nil, fmt.Errorf("%s: %.200q is a pattern: a scope covers all below it, and takes no *", namespace, scope)
			}
			if _, err := arm.ParseID(bare); err != nil && scope != "/" {
				return nil, fmt.Errorf("%s: %w", namespace, err)
			}
			prefixes[namespace] = append(prefixes[namespace], bare+"/")
		}
	}
	return prefixes, nil
}
