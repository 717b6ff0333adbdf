package validate_test

import (
	"encoding/json"
	"fmt"
	"maps"
	"math/rand/v2"
	"os/exec"
	"path"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/putless/putless/pkg/api/v1alpha1"
	"github.com/putless/putless/pkg/arm"
	"github.com/putless/putless/pkg/internal/corpus"
	"github.com/putless/putless/pkg/internal/jsonutil"
	"github.com/putless/putless/pkg/kube/manifestfile"
	"github.com/putless/putless/pkg/operator/armresource"
	"github.com/putless/putless/pkg/preview/finding"
	"github.com/putless/putless/pkg/rules"
	"github.com/putless/putless/pkg/validate"
	"github.com/putless/putless/pkg/validate/schemas"
)

// accepted is a body that Azure has accepted.
type accepted struct {
	ID, APIVersion string
	Desired        json.RawMessage
}

func azureSchemas(t *testing.T) *schemas.Source {
	archive, dir := corpus.Path(t, "types.tar.xz"), t.TempDir()
	if out, err := exec.CommandContext(t.Context(), "tar", "-xf", archive, "-C", dir).CombinedOutput(); err != nil {
		t.Fatalf("unpacking: %v\n%s", err, out)
	}
	return open(t, dir)
}

func acceptedBodies(t *testing.T) (all []accepted) {
	seen := map[string]bool{"": true}
	for _, c := range corpus.Read[accepted](t, "cases.jsonl.gz") {
		if key := c.ID + string(c.Desired); !seen[key] && len(c.Desired) > len("{}") {
			seen[key], all = true, append(all, c)
		}
	}
	return all
}

// manifest has a parent in a subscription of its own, since one resource may have several recorded bodies.
func (a accepted) manifest(t *testing.T, n int, body []byte) string {
	id, err := arm.ParseID(a.ID)
	must(t, err)
	parent := path.Dir(path.Dir(a.ID))
	if strings.EqualFold(path.Base(path.Dir(parent)), "providers") {
		parent = path.Dir(path.Dir(parent))
	} else if strings.HasSuffix(strings.ToLower(id.Type()), "/sharedkey") {
		parent = path.Dir(a.ID)
	}
	if id.Subscription() != "" {
		parent = strings.Replace(parent, id.Subscription(), fmt.Sprintf("00000000-0000-0000-0001-%012d", n), 1)
	}
	return fmt.Sprintf(`{"apiVersion": "putless.dev/v1alpha1", "kind": "ARMResource", "metadata": {"name": "n%d"},
		"spec": {"type": %q, "apiVersion": %q, "name": %q, "parent": {"id": %q}, "body": %s}}`+"\n", n, id.Type(), a.APIVersion, id.Name(), parent, body)
}

func findingsByObject(report *finding.Report) map[string][]finding.Finding {
	all := map[string][]finding.Finding{}
	for _, f := range report.Findings {
		all[f.Object] = append(all[f.Object], f)
	}
	return all
}

func TestCorpusAgainstAzuresSchemas(t *testing.T) {
	source, bodies := azureSchemas(t), acceptedBodies(t)
	var text strings.Builder
	for n, a := range bodies {
		text.WriteString(a.manifest(t, n, a.Desired))
	}
	clean := findingsByObject(check(t, source, text.String()))

	t.Run("few accepted bodies have an error", func(t *testing.T) {
		withError := 0
		for n, a := range bodies {
			findings := clean[fmt.Sprint("ARMResource n", n)]
			if i := slices.IndexFunc(findings, func(f finding.Finding) bool { return f.Severity == finding.Error }); i >= 0 {
				withError++
				t.Logf("%s: %s: %s", path.Base(path.Dir(a.ID)), findings[i].Path, findings[i].Message)
			}
		}
		t.Logf("Of %d bodies, %d have an error and %d any finding", len(bodies), withError, len(clean))
		if withError*100 > len(bodies) {
			t.Error("want at most 1%")
		}
	})

	for _, name := range slices.Sorted(maps.Keys(slips)) {
		t.Run(name, func(t *testing.T) {
			random, places := rand.New(rand.NewPCG(1, 2)), map[string]jsontext.Pointer{}
			var text strings.Builder
			for n, a := range bodies {
				body, err := jsonutil.Decode(a.Desired)
				must(t, err)
				if candidates := placesIn(body, ""); len(candidates) > 0 {
					places[fmt.Sprint("ARMResource n", n)] = slips[name](body, candidates[random.IntN(len(candidates))])
					slipped, _ := jsonutil.Encode(body)
					text.WriteString(a.manifest(t, n, slipped))
				}
			}
			found, all := 0, findingsByObject(check(t, source, text.String()))
			for object, place := range places {
				if slices.ContainsFunc(all[object], func(f finding.Finding) bool { return f.Path == "/spec/body"+string(place) }) {
					found++
				} else if testing.Verbose() && len(clean[object]) == 0 {
					t.Log("missed:", place)
				}
			}
			if t.Logf("Of %d slips, %d are found at their path", len(places), found); found*100 < len(places)*95 {
				t.Error("want at least 95%")
			}
		})
	}

	t.Run("the samples are clean", func(t *testing.T) {
		manifests, err := manifestfile.ReadPaths([]string{"../../config/samples"}, nil)
		must(t, err)
		report, err := validate.Read(manifests, "default").Check(t.Context(), source, rules.Builtin(), nil)
		if must(t, err); len(report.Findings) > 0 || report.Resources == 0 || report.Unchecked > 0 {
			t.Error(report.Text())
		}
	})
}

// placesIn lists the members with a single value, less those whose names are the user's to choose and the name, which the URL gives.
func placesIn(node any, at jsontext.Pointer) (places []jsontext.Pointer) {
	switch node := node.(type) {
	case map[string]any:
		for _, name := range slices.Sorted(maps.Keys(node)) {
			if below := at.AppendToken(name); name != "tags" && below != "/name" {
				places = append(places, placesIn(node[name], below)...)
			}
		}
	case []any:
		for i, element := range node {
			if _, isObject := element.(map[string]any); isObject {
				places = append(places, placesIn(element, at.AppendToken(strconv.Itoa(i)))...)
			}
		}
	case nil:
	default:
		places = append(places, at)
	}
	return places
}

func parentOf(body any, at jsontext.Pointer) map[string]any {
	parent, _ := armresource.Lookup(body, v1alpha1.Pointer(at.Parent())).(map[string]any)
	return parent
}

// slips each spoil a body at a place, and return where the finding should be.
var slips = map[string]func(body any, at jsontext.Pointer) jsontext.Pointer{
	"a misspelt member": func(body any, at jsontext.Pointer) jsontext.Pointer {
		parent, name := parentOf(body, at), at.LastToken()
		misspelt := name[:len(name)/2] + name[len(name)/2+1:]
		parent[misspelt] = parent[name]
		delete(parent, name)
		return at.Parent().AppendToken(misspelt)
	},
	"a list for a single value": func(body any, at jsontext.Pointer) jsontext.Pointer {
		parentOf(body, at)[at.LastToken()] = []any{parentOf(body, at)[at.LastToken()]}
		return at
	},
	"text of a template": func(body any, at jsontext.Pointer) jsontext.Pointer {
		parentOf(body, at)[at.LastToken()] = "[parameters('value')]"
		return at
	},
}
