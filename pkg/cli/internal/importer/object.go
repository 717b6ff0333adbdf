package importer

import (
	"cmp"
	"fmt"
	"regexp"
	"strings"
	"time"

	"github.com/cespare/xxhash/v2"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/putless/putless/pkg/api/v1alpha1"
	"github.com/putless/putless/pkg/arm"
	"github.com/putless/putless/pkg/drift"
	"github.com/putless/putless/pkg/engine/goal"
	"github.com/putless/putless/pkg/gate"
	"github.com/putless/putless/pkg/internal/annotation"
	"github.com/putless/putless/pkg/preview/replay"
)

// declare returns an object whose parent is given by ID, if the operator's own decision would adopt the resource for it.
func (im *importer) declare(r resource, imported func(id string) bool) (*v1alpha1.ARMResource, error) {
	// The operator must build this very ID from the parent, the type and the name.
	parent := r.id.Parent()
	if built, err := arm.NewID(parent, r.id.Type(), r.id.Name()); err != nil || built.Key() != r.id.Key() {
		return nil, fmt.Errorf("an ARMResource cannot declare a %s", r.id.Type())
	}
	req, err := writable(r.id, im.catalog.For(r.id.Type(), r.apiVersion), r.observed.Body, imported)
	if err != nil {
		return nil, err
	}
	// The resource was not made by this object, and its former owner may still count on it.
	annotations := map[string]string{annotation.Adopt: "only", annotation.Policy: "detach-on-delete"}
	g, err := goal.New(replay.Key(), im.catalog, goal.Object{ID: r.id, APIVersion: r.apiVersion, Body: req.body, Adopt: true, Restraints: gate.Restraints{AdoptOnly: true}})
	if err != nil {
		return nil, err
	}
	decision, _, err := replay.Settled(drift.Forecast, g.Input(drift.Record{}, r.observed, time.Now()))
	if err != nil {
		return nil, err
	}
	if decision.Reason != drift.ReasonAdopted {
		return nil, fmt.Errorf("it would not be adopted without a PUT: %s", strings.Join(append([]string{string(cmp.Or(decision.Withheld, decision.Reason))}, decision.Paths...), " "))
	}

	name := objectName(r.id)
	if len(req.secrets) > 0 {
		im.Secrets = append(im.Secrets, name+": "+strings.Join(req.secrets, ", "))
		// A Namespace that asks for reset would otherwise have the first PUT erase them.
		annotations[annotation.Undeclared] = string(drift.Keep)
	}
	if len(req.hidden) > 0 {
		im.Hidden = append(im.Hidden, name+": "+strings.Join(req.hidden, ", "))
	}
	return &v1alpha1.ARMResource{
		TypeMeta:   metav1.TypeMeta{APIVersion: v1alpha1.GroupVersion.String(), Kind: "ARMResource"},
		ObjectMeta: metav1.ObjectMeta{Name: name, Annotations: annotations},
		Spec: v1alpha1.ARMResourceSpec{
			Type: r.id.Type(), APIVersion: r.apiVersion, Name: r.id.Name(),
			Parent: &v1alpha1.Parent{ID: cmp.Or(parent.String(), "/")}, Body: runtime.RawExtension{Raw: req.body},
		},
	}, nil
}

var notInName = regexp.MustCompile("[^a-z0-9]+")

// objectName depends on the ID alone, so that imports of overlapping sets agree. It is short enough for a label's value.
func objectName(id arm.ID) string {
	const maxStem = 52
	stem := notInName.ReplaceAllString(strings.ToLower(id.Name()), "-")
	stem = cmp.Or(strings.Trim(stem[:min(len(stem), maxStem)], "-"), "resource")
	return fmt.Sprintf("%s-%010x", stem, xxhash.Sum64String(id.Key())>>24)
}
