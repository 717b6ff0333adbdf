package proxy

import (
	"context"
	"fmt"
	"slices"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/putless/putless/pkg/api/v1alpha1"
	"github.com/putless/putless/pkg/arm"
	"github.com/putless/putless/pkg/drift"
	"github.com/putless/putless/pkg/engine"
	"github.com/putless/putless/pkg/engine/goal"
	"github.com/putless/putless/pkg/fingerprint"
	"github.com/putless/putless/pkg/kube/apiclient"
	"github.com/putless/putless/pkg/observe"
	"github.com/putless/putless/pkg/preview/diffreport"
	"github.com/putless/putless/pkg/preview/replay"
	"github.com/putless/putless/pkg/reconciler"
	"github.com/putless/putless/pkg/rules"
	"github.com/putless/putless/pkg/state"
)

const unknownRequestNote = "A Baseline does not store the request, so this assumes that the next PUT is the same as the last. " +
	"A change that a rule hides still leads to a PUT if the request declares its path."

// NamedBaseline returns the name of the Baseline that an argument stands for: baseline/NAME, or an ARM ID.
func NamedBaseline(arg string) (string, bool) {
	kind, name, _ := strings.Cut(arg, "/")
	switch strings.TrimSuffix(strings.ToLower(kind), "."+v1alpha1.GroupVersion.Group) {
	case "baseline", "baselines":
		return name, name != "" && !strings.ContainsAny(name, "./")
	}
	id, err := arm.ParseID(strings.TrimSuffix(arg, "/"))
	if err != nil {
		return "", false
	}
	return baselineName(id), true
}

// Inspect compares a Baseline with Azure. It writes nothing, anywhere.
func Inspect(ctx context.Context, kubernetes *rest.Config, azure *arm.Client, catalog *rules.Catalog, name client.ObjectKey) (*diffreport.Comparison, error) {
	object, key, err := readBaseline(ctx, kubernetes, name)
	if err != nil {
		return nil, err
	}
	c := &diffreport.Comparison{Name: "baseline/" + name.Name, ID: object.Spec.ID, Type: object.Spec.Type, Action: drift.Put, Reason: drift.ReasonNoRecord}
	record, err := state.Read(key, string(object.UID), object.Annotations)
	c.Key, c.Record, c.Rules, c.Desired = key, record, catalog.For(object.Spec.Type, record.APIVersion), []byte("{}")
	switch {
	case err != nil:
		c.Notes = []string{fmt.Sprintf("The Baseline's record of the last write cannot be used, and is ignored: %v.", err)}
		return c, nil
	case record.At(drift.StageRunning), record.At(drift.StageSucceeded):
		c.Action, c.Reason = drift.Wait, drift.ReasonProvisioning
		c.Notes = []string{"The proxy has not recorded the result of the last PUT yet. It will check the resource when the client sends its next PUT."}
		return c, nil
	case record.Void():
		return c, nil
	case record.Snapshot == "":
		return nil, fmt.Errorf("the Baseline %s has no snapshot to compare with: the resource is too large, or the proxy runs with --snapshots=false", name)
	}
	return compareRecord(ctx, azure, catalog, key, record, object)
}

func compareRecord(ctx context.Context, azure *arm.Client, catalog *rules.Catalog, key *fingerprint.Key, record drift.Record, object *v1alpha1.Baseline) (*diffreport.Comparison, error) {
	id, err := arm.ParseID(record.ID)
	if err != nil {
		return nil, err
	}
	subject := replay.Case{Name: "baseline/" + object.Name, Type: id.Type(), APIVersion: record.APIVersion, Bodies: replay.Bodies{Desired: []byte("{}")}}
	if subject.Baseline, err = key.OpenSnapshot(record.Snapshot); err != nil {
		return nil, fmt.Errorf("%s: %w", subject.Name, err)
	}
	g, err := goal.New(key, catalog, goal.Object{ID: id, APIVersion: record.APIVersion, Body: subject.Desired, Annotations: object.Annotations})
	if err != nil {
		return nil, fmt.Errorf("%s: %w", subject.Name, err)
	}

	live := observe.Get(ctx, azure, id, record.APIVersion, g.Rules)
	if record.WholeHash != "" {
		live = live.WithParts(id, g.Rules, func(second observe.Second) observe.Reading { return second.Get(ctx, azure, record.APIVersion) })
	}
	if live.Outcome == drift.Missing {
		return &diffreport.Comparison{
			Name: subject.Name, ID: record.ID, Type: subject.Type, APIVersion: record.APIVersion, Action: drift.Put, Reason: drift.ReasonNotFound,
			Key: key, Record: record, Rules: g.Rules, Bodies: replay.Bodies{Desired: subject.Desired},
		}, nil
	} else if live.Err != nil {
		return nil, fmt.Errorf("reading %s from Azure: %w", id, engine.Scrub(live.Err, g.Request, record, subject.Baseline))
	}
	if subject.Observed, err = live.Whole(); err != nil {
		return nil, fmt.Errorf("%s as Azure returns it is %w", id, err)
	}
	c, err := diffreport.FromCase(g.Rules, subject)
	if err != nil {
		return nil, err
	}
	c.ID, c.Record, c.Key, c.Notes = record.ID, record, key, append(c.Notes, unknownRequestNote)
	if c.Reason == drift.ReasonDrift && len(c.Paths) > 0 && !slices.ContainsFunc(c.Paths, func(path string) bool { return !record.HasLearned(path) }) {
		c.Action, c.Reason, c.Paths = drift.Skip, drift.ReasonUnchanged, nil
	}
	if record.Rules != g.Rules.Digest() {
		c.Notes = append(c.Notes, "The resource was last recorded with different rules from the ones used here. If the proxy has a --rules-dir, pass the same one.")
	}
	return c, nil
}

func readBaseline(ctx context.Context, kubernetes *rest.Config, name client.ObjectKey) (*v1alpha1.Baseline, *fingerprint.Key, error) {
	api, err := apiclient.New(kubernetes, apiclient.Timeout)
	if err != nil {
		return nil, nil, err
	}
	object := &v1alpha1.Baseline{}
	switch err := api.Get(ctx, name, object); {
	case meta.IsNoMatchError(err):
		return nil, nil, errNoCRD
	case apierrors.IsNotFound(err):
		return nil, nil, fmt.Errorf("there is no Baseline %q in the namespace %q: pass the proxy's namespace with -n", name.Name, name.Namespace)
	case err != nil:
		return nil, nil, fmt.Errorf("reading the Baseline %s: %w", name, err)
	}
	key, err := reconciler.LoadKey(ctx, apiclient.NoCreate{Client: api}, name.Namespace)
	if err != nil {
		return nil, nil, fmt.Errorf("a Baseline can be read only with the proxy's key: %w", err)
	}
	return object, key, nil
}
