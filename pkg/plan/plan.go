// Package plan says what the operator would write to Azure, for putless plan and putless diff. It writes nothing, anywhere.
//
// It is not part of the library that the manual describes, and may change in any release.
package plan

import (
	"cmp"
	"context"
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
	"github.com/putless/putless/pkg/observe/browse"
	"github.com/putless/putless/pkg/operator"
	"github.com/putless/putless/pkg/operator/armresource"
	"github.com/putless/putless/pkg/ownership"
	"github.com/putless/putless/pkg/preview/planreport"
	"github.com/putless/putless/pkg/preview/replay"
	"github.com/putless/putless/pkg/rules"
	"github.com/putless/putless/pkg/validate"
	"github.com/putless/putless/pkg/validate/schemas"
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
	// PruneEverywhere looks for those in all namespaces. Otherwise they are in Namespace, or in one that the manifests name.
	PruneEverywhere bool
	// Schemas, if set, adds the findings of putless validate.
	Schemas *schemas.Source
	// NoLists reads each resource by its GET.
	NoLists bool
	// Progress, if set, is called after each object, one call at a time.
	Progress func(done, total int)
}

type planner struct {
	*overlay
	cfg     *operator.Config
	catalog *rules.Catalog
	azure   *arm.Client
	// key is nil if it is not at hand, and noKey then says why.
	key   *fingerprint.Key
	noKey string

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
	// listed has what lists have shown, by the key of each resource. It may answer for the listable objects.
	listed   map[string]browse.Item
	listable map[client.ObjectKey]bool
}

// Make says what an operator with this configuration would write to Azure after an apply. It writes nothing, anywhere,
// and reads Azure with cfg.Credential whatever credentials the objects have.
func Make(ctx context.Context, cfg *operator.Config, catalog *rules.Catalog, apply Apply) (*planreport.Plan, error) {
	files, warnings, err := readFiles(apply)
	if err != nil {
		return nil, err
	}
	scope := map[string]bool{apply.Namespace: true}
	for name := range files.Resources {
		scope[name.Namespace] = true
	}
	for name := range files.Data {
		scope[name.Namespace] = true
	}
	for name := range files.Namespaces {
		scope[name] = true
	}
	p, err := newPlanner(ctx, cfg, catalog, files, scope)
	if err != nil {
		return nil, err
	}
	entries, err := p.settleClaims(ctx, func(obj *v1alpha1.ARMResource) bool {
		left := apply.Prune != nil && apply.Prune.Matches(labels.Set(obj.Labels)) && files.Resources[client.ObjectKeyFromObject(obj)] == nil
		if left && !apply.PruneEverywhere && !scope[obj.Namespace] {
			p.warnf("the namespace %s has objects that match the selector too. If they came from these manifests, leave out --namespace to plan their deletion", obj.Namespace)
			return false
		}
		return left
	})
	if err != nil {
		return nil, err
	}
	subjects, err := p.subjects(ctx)
	if err != nil {
		return nil, err
	}
	if !apply.NoLists {
		p.readLists(ctx, subjects)
	}
	unplanned := maps.Clone(p.resources)
	if err := p.forecastAll(ctx, subjects, apply.Progress); err != nil {
		return nil, err
	}
	again := p.doubted()
	for name := range again {
		p.resources[name], p.listable[name] = unplanned[name], false
	}
	if err := p.forecastAll(ctx, again, apply.Progress); err != nil {
		return nil, err
	}
	for _, o := range p.outcomes {
		if o.Source != "" || o.Action != planreport.Unchanged {
			entries = append(entries, o.Entry)
		}
	}
	p.warnOfBlindness()
	plan := planreport.New(entries, slices.Compact(slices.Sorted(slices.Values(append(warnings, p.warnings...)))))
	if apply.Schemas != nil {
		report, err := files.Check(ctx, apply.Schemas, catalog, nil)
		if err != nil {
			return nil, err
		}
		plan.Validation = report.Findings
	}
	return plan, nil
}

func newPlanner(ctx context.Context, cfg *operator.Config, catalog *rules.Catalog, files *validate.Files, scope map[string]bool) (*planner, error) {
	api, err := apiclient.New(cfg.Kubernetes, apiclient.Timeout)
	if err != nil {
		return nil, err
	}
	p := &planner{
		overlay: &overlay{inspectClient: inspectClient{apiclient.NoCreate{Client: api}}, files: files},
		cfg:     cfg, catalog: catalog, live: map[client.ObjectKey]*v1alpha1.ARMResource{}, exporters: map[dataKey]client.ObjectKey{},
		rivals: map[client.ObjectKey]*ownership.Object{}, outcomes: map[client.ObjectKey]*outcome{},
		predecessors: map[client.ObjectKey]*v1alpha1.ARMResource{}, listable: map[client.ObjectKey]bool{},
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
	for name, declared := range files.Resources {
		p.resources[name] = applied(p.live[name], declared.ARMResource)
	}
	for name, obj := range p.resources {
		for _, export := range obj.Spec.Exports {
			p.exporters[dataKey{Namespace: obj.Namespace, DataRef: armresource.TargetOf(export)}] = name
		}
	}
	return p, nil
}

// readCluster lists all namespaces if it may, since an object in any of them can hold a resource.
func (p *planner) readCluster(ctx context.Context, scope map[string]bool) error {
	all, err := listResources(ctx, p.Client, "")
	if apierrors.IsForbidden(err) {
		p.warnf("you may not list ARMResources in all namespaces, so the plan cannot tell whether an object in another namespace manages the same resource, or would be pruned")
		for namespace := range scope {
			var some []v1alpha1.ARMResource
			// The context's namespace may have nothing to do with the manifests.
			if some, err = listResources(ctx, p.Client, namespace); apierrors.IsForbidden(err) && len(scope) > 1 && !p.declaresIn(namespace) {
				err = nil
			} else if err != nil {
				break
			}
			all = append(all, some...)
		}
	}
	if err != nil {
		return clusterError(err)
	}
	for i := range all {
		if watched := p.cfg.TargetNamespaces; len(watched) > 0 && !slices.Contains(watched, all[i].Namespace) && !scope[all[i].Namespace] {
			continue // Another operator's object is no rival to this one's.
		}
		p.live[client.ObjectKeyFromObject(&all[i])] = &all[i]
	}
	if p.key, p.noKey, err = readKey(ctx, p.inspectClient, p.cfg.Namespace); err != nil {
		return clusterError(err)
	}
	return nil
}

func (p *planner) declaresIn(namespace string) bool {
	return slices.ContainsFunc(slices.Collect(maps.Keys(p.files.Resources)), func(name client.ObjectKey) bool { return name.Namespace == namespace })
}

// keyOrAny returns a key that opens no record, if the operator's is not at hand.
func (p *planner) keyOrAny() *fingerprint.Key { return cmp.Or(p.key, replay.Key()) }

// subjects returns the objects in the files, and those in the cluster that the files reach.
func (p *planner) subjects(ctx context.Context) (map[client.ObjectKey]bool, error) {
	steered := map[string]bool{}
	for name, declared := range p.files.Namespaces {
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
				return held && p.files.Data[dataKey{Namespace: obj.Namespace, DataRef: ref}] != nil || subjects[p.sourceOf(obj, from)]
			}) || slices.ContainsFunc(armresource.Awaited(obj), func(on v1alpha1.Dependency) bool { return subjects[armresource.SiblingKey(obj, on.Name)] })
			if p.files.Resources[name] != nil || !armresource.IsDeleting(obj) && (reached || steered[obj.Namespace] || p.predecessors[name] != nil) {
				subjects[name] = true
			}
		}
	}
	return subjects, nil
}

// sourceOf names the ARMResource that a value comes from, by a resourceRef or an export, if there is one.
func (p *planner) sourceOf(obj *v1alpha1.ARMResource, from armresource.Reference) client.ObjectKey {
	if ref, _, held := from.Held(); held {
		return p.exporters[dataKey{Namespace: obj.Namespace, DataRef: ref}]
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
