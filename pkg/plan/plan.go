// Package plan says what the operator would write to Azure, for putless plan and putless diff. It writes nothing, anywhere.
//
// It is not part of the library that the manual describes, and may change in any release.
package plan

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"sync"

	"golang.org/x/sync/errgroup"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/labels"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/putless/putless/pkg/api/v1alpha1"
	"github.com/putless/putless/pkg/arm"
	"github.com/putless/putless/pkg/engine/goal"
	"github.com/putless/putless/pkg/fingerprint"
	"github.com/putless/putless/pkg/kube/apiclient"
	"github.com/putless/putless/pkg/kube/manifestfile"
	"github.com/putless/putless/pkg/operator"
	"github.com/putless/putless/pkg/operator/armresource"
	"github.com/putless/putless/pkg/ownership"
	"github.com/putless/putless/pkg/preview/planreport"
	"github.com/putless/putless/pkg/preview/replay"
	"github.com/putless/putless/pkg/rules"
	"github.com/putless/putless/pkg/state"
)

// planReaders keeps the pacing, not the latency of a GET, the limit of a large plan.
const planReaders = 32

// Apply is an apply that has not happened.
type Apply struct {
	Manifests []manifestfile.Manifest
	// Namespace is that of the objects that name none.
	Namespace string
	// Prune, if set, selects the objects that go unless the manifests have them.
	Prune labels.Selector
	// Progress, if set, is called after each object, one call at a time.
	Progress func(done, total int)
}

type planner struct {
	*overlay
	cfg     *operator.Config
	catalog *rules.Catalog
	azure   *arm.Client
	key     *fingerprint.Key

	// live is the cluster as it is.
	live map[client.ObjectKey]*v1alpha1.ARMResource
	// exporters names the object that writes each exported Secret and ConfigMap.
	exporters map[dataKey]client.ObjectKey
	// rivals names, for a duplicate, the object that manages its resource.
	rivals map[client.ObjectKey]*ownership.Object
	// predecessors holds, for a renamed object, the one that hands the resource over.
	predecessors map[client.ObjectKey]*v1alpha1.ARMResource
	// claimed has the objects that would manage each resource, by its key.
	claimed map[string][]*ownership.Object
	// outcomes holds those of earlier rounds.
	outcomes map[client.ObjectKey]*outcome
	sources  memo[client.ObjectKey, []byte]
}

// Make says what an operator with this configuration would write to Azure after an apply. It writes nothing, anywhere,
// and reads Azure with cfg.Credential whatever credentials the objects have.
func Make(ctx context.Context, cfg *operator.Config, catalog *rules.Catalog, apply Apply) (*planreport.Plan, error) {
	files, err := readFiles(apply.Manifests, apply.Namespace)
	if err != nil {
		return nil, err
	}
	scope := map[string]bool{}
	for name := range files.resources {
		scope[name.Namespace] = true
	}
	if len(scope) == 0 {
		scope[apply.Namespace] = true
	}
	reach := maps.Clone(scope)
	for name := range files.data {
		reach[name.namespace] = true
	}
	for name := range files.namespaces {
		reach[name] = true
	}
	p, err := newPlanner(ctx, cfg, catalog, files, reach)
	if err != nil {
		return nil, err
	}
	entries, err := p.settleClaims(ctx, func(obj *v1alpha1.ARMResource) bool {
		return apply.Prune != nil && scope[obj.Namespace] && apply.Prune.Matches(labels.Set(obj.Labels)) && files.resources[client.ObjectKeyFromObject(obj)] == nil
	})
	if err != nil {
		return nil, err
	}
	subjects, err := p.subjects(ctx)
	if err != nil {
		return nil, err
	}
	if err := p.forecastAll(ctx, subjects, apply.Progress); err != nil {
		return nil, err
	}
	for _, o := range p.outcomes {
		if o.Source != "" || o.Action != planreport.Unchanged {
			entries = append(entries, o.Entry)
		}
	}
	return planreport.New(entries, files.warnings), nil
}

func newPlanner(ctx context.Context, cfg *operator.Config, catalog *rules.Catalog, files *planFiles, scope map[string]bool) (*planner, error) {
	api, err := apiclient.New(cfg.Kubernetes, apiclient.Timeout)
	if err != nil {
		return nil, err
	}
	p := &planner{
		overlay: &overlay{inspectClient: inspectClient{apiclient.NoCreate{Client: api}}, files: files},
		cfg:     cfg, catalog: catalog, live: map[client.ObjectKey]*v1alpha1.ARMResource{}, exporters: map[dataKey]client.ObjectKey{},
		rivals: map[client.ObjectKey]*ownership.Object{}, outcomes: map[client.ObjectKey]*outcome{},
		predecessors: map[client.ObjectKey]*v1alpha1.ARMResource{},
	}
	options := cfg.ARM
	options.Pacer, options.Unpaced = arm.NewPacer(arm.PacerOptions{ReadRate: cfg.ReadRate}), cfg.ReadRate <= 0
	if p.azure, err = arm.NewClient(cfg.Credential, options); err != nil {
		return nil, fmt.Errorf("AZURE_RESOURCE_MANAGER_ENDPOINT: %w", err)
	}
	if err := p.readCluster(ctx, scope); err != nil {
		return nil, err
	}
	p.resources = maps.Clone(p.live)
	for name, declared := range files.resources {
		p.resources[name] = applied(p.live[name], declared)
	}
	for name, obj := range p.resources {
		for _, export := range obj.Spec.Exports {
			p.exporters[dataKey{obj.Namespace, armresource.TargetOf(export)}] = name
		}
	}
	return p, nil
}

// readCluster lists all namespaces if it may, since an object in any of them can hold a resource.
func (p *planner) readCluster(ctx context.Context, scope map[string]bool) error {
	all, err := listResources(ctx, p.Client, "")
	if apierrors.IsForbidden(err) {
		p.files.warnings = append(p.files.warnings, "you may not list ARMResources in all namespaces, so the plan cannot tell whether an object in another namespace manages the same resource")
		for namespace := range scope {
			var some []v1alpha1.ARMResource
			if some, err = listResources(ctx, p.Client, namespace); err != nil {
				break
			}
			all = append(all, some...)
		}
	}
	if err != nil {
		return clusterError(err)
	}
	recorded := false
	for i := range all {
		if watched := p.cfg.TargetNamespaces; len(watched) > 0 && !slices.Contains(watched, all[i].Namespace) && !scope[all[i].Namespace] {
			continue // Another operator's object is no rival to this one's.
		}
		p.live[client.ObjectKeyFromObject(&all[i])] = &all[i]
		recorded = recorded || scope[all[i].Namespace] && all[i].Annotations[state.RecordAnnotation] != ""
	}
	key, blind, err := readKey(ctx, p.inspectClient, p.cfg.Namespace)
	if err != nil {
		return clusterError(err)
	} else if key == nil && recorded {
		return errors.New(blind + ", so the records cannot be read, and the plan cannot tell what the operator has already written")
	}
	p.key = cmp.Or(key, replay.Key())
	return nil
}

// subjects returns the objects in the files, and those in the cluster that the files reach.
func (p *planner) subjects(ctx context.Context) (map[client.ObjectKey]bool, error) {
	steered := map[string]bool{}
	for name, declared := range p.files.namespaces {
		live, err := p.liveNamespace(ctx, name)
		if err != nil {
			return nil, err
		}
		steered[name] = !maps.Equal(goal.Relevant(live.Annotations), goal.Relevant(appliedAnnotations(live, declared)))
	}
	subjects := map[client.ObjectKey]bool{}
	for known := -1; known < len(subjects); {
		known = len(subjects)
		for name, obj := range p.resources {
			reached := slices.ContainsFunc(slices.Collect(armresource.References(&obj.Spec)), func(from armresource.Reference) bool {
				ref, _, held := from.Held()
				return held && p.files.data[dataKey{obj.Namespace, ref}] != nil || subjects[p.sourceOf(obj, from)]
			}) || slices.ContainsFunc(armresource.Awaited(obj), func(on v1alpha1.Dependency) bool { return subjects[armresource.SiblingKey(obj, on.Name)] })
			if p.files.resources[name] != nil || !armresource.IsDeleting(obj) && (reached || steered[obj.Namespace] || p.predecessors[name] != nil) {
				subjects[name] = true
			}
		}
	}
	return subjects, nil
}

// sourceOf names the ARMResource that a value comes from, by a resourceRef or an export, if there is one.
func (p *planner) sourceOf(obj *v1alpha1.ARMResource, from armresource.Reference) client.ObjectKey {
	if ref, _, held := from.Held(); held {
		return p.exporters[dataKey{obj.Namespace, ref}]
	}
	return armresource.SiblingKey(obj, from.ResourceRef.Name)
}

// nextRound returns the objects that depend on none of the others.
func (p *planner) nextRound(left map[client.ObjectKey]bool) (round []client.ObjectKey) {
	for name := range left {
		obj := p.resources[name]
		waits := slices.ContainsFunc(armresource.Prerequisites(obj, false), func(on armresource.Prerequisite) bool { return left[armresource.SiblingKey(obj, on.Name)] })
		if !waits && !slices.ContainsFunc(armresource.ReferencesInUse(&obj.Spec, false), func(from armresource.Reference) bool { return left[p.sourceOf(obj, from)] }) {
			round = append(round, name)
		}
	}
	if len(round) == 0 {
		return slices.Collect(maps.Keys(left)) // A cycle, which the adapter judges.
	}
	return round
}

// forecastAll goes in rounds, so that each object sees its parent and its sources as they would end up.
func (p *planner) forecastAll(ctx context.Context, left map[client.ObjectKey]bool, progress func(done, total int)) error {
	var mu sync.Mutex
	done, total := 0, len(left)
	for len(left) > 0 {
		round := p.nextRound(left)
		outcomes := make([]*outcome, len(round))
		group, ctx := errgroup.WithContext(ctx)
		group.SetLimit(planReaders)
		for i, name := range round {
			group.Go(func() (err error) {
				if outcomes[i], err = p.forecast(ctx, p.resources[name]); err != nil {
					return fmt.Errorf("%s: %w", name, err)
				}
				mu.Lock()
				defer mu.Unlock()
				if done++; progress != nil {
					progress(done, total)
				}
				return nil
			})
		}
		if err := group.Wait(); err != nil {
			return err
		}
		for i, name := range round {
			p.outcomes[name], p.resources[name] = outcomes[i], outcomes[i].leaves(p.resources[name])
			delete(left, name)
		}
	}
	return nil
}
