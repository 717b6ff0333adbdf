package adapter

import (
	"cmp"
	"context"

	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/putless/putless/pkg/api/v1alpha1"
	"github.com/putless/putless/pkg/arm"
	"github.com/putless/putless/pkg/fingerprint"
	"github.com/putless/putless/pkg/internal/jsonutil"
	"github.com/putless/putless/pkg/operator/internal/tenant"
	"github.com/putless/putless/pkg/reconciler"
	"github.com/putless/putless/pkg/rules"
)

// Preview works out what the operator would ask of Azure for an object, and writes nothing.
type Preview struct {
	reconciler.Adapter[*v1alpha1.ARMResource]
	// Identifier does not wait for a parent to be Ready. It gives the zero ID if the parent, or an input of the name, is missing.
	reconciler.Identifier[*v1alpha1.ARMResource]
	adapter *adapter
}

// PreviewOptions describe the operator whose work is previewed.
type PreviewOptions struct {
	// Cluster stands in for the operator's cache and for the API server.
	Cluster   client.Client
	Namespace string
	// Azure is used for every object, whatever credential that has.
	Azure        *arm.Client
	Subscription arm.ID
	// Rules default to the built-in ones.
	Rules *rules.Catalog
	// Key opens the records of sources, which tell of their drift and of their earlier secrets. It may be nil.
	Key *fingerprint.Key
	// StandIn is the text that the caller supplies for a value that it cannot know. An expression that reads it gives it.
	StandIn string
}

// NewPreview returns a Preview that remembers no earlier sync.
func NewPreview(opts PreviewOptions) Preview {
	a := &adapter{
		cache: opts.Cluster, api: opts.Cluster, unindexed: true, namespace: opts.Namespace, catalog: opts.Rules,
		own: opts.Azure, grants: tenant.Grants{Namespaces: []string{tenant.AllNamespaces}}, subscription: opts.Subscription, standIn: opts.StandIn,
		key: cmp.Or(opts.Key, fingerprint.RandomKey()), blind: opts.Key == nil,
	}
	return Preview{a, a, a}
}

// FillsSecret reports whether an entry of valuesFrom derives from a secret.
func (p Preview) FillsSecret(ctx context.Context, obj *v1alpha1.ARMResource, index int) (bool, error) {
	return p.adapter.fillsSecret(ctx, obj, index, visited{})
}

// MayBeDrift reports whether a referrer that had read this body of its source would wait, rather than take the value at the path.
func (p Preview) MayBeDrift(source *v1alpha1.ARMResource, path v1alpha1.Pointer, body []byte) bool {
	values, err := p.adapter.approvedIn(source, body, referrersByPath{path: nil})
	_, approved := values[path]
	return !approved || err != nil || checkAtRest(p.adapter.recordOf(source)) != nil
}

// Share supplies what a resourceRef reads from its source, as the source's own sync would. The body is nil if Azure has none.
func (p Preview) Share(source *v1alpha1.ARMResource, path v1alpha1.Pointer, body []byte) error {
	values, err := p.adapter.pick(source, body, referrersByPath{path: nil})
	p.supply(source, path, values[path])
	return err
}

// ShareStandIn is Share for a value that is not known yet.
func (p Preview) ShareStandIn(source *v1alpha1.ARMResource, path v1alpha1.Pointer) error {
	text, err := jsonutil.Encode(p.adapter.standIn)
	p.supply(source, path, sharedValue{json: text})
	return err
}

func (p Preview) supply(source *v1alpha1.ARMResource, path v1alpha1.Pointer, value sharedValue) {
	m := p.adapter.memoryOf(source)
	if m.shared == nil {
		m.shared = map[v1alpha1.Pointer]sharedValue{}
	}
	m.shared[path] = value
}
