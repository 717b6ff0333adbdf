package simulation

import (
	"bytes"
	"context"
	"time"

	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/putless/putless/pkg/arm"
	"github.com/putless/putless/pkg/armpolicy"
	"github.com/putless/putless/pkg/armpolicy/kube"
)

// alwaysPut sends on every sync a PUT, its polls, and GETs until the resource is at rest. It serves the oldest object, and while
// there is none it sends a DELETE instead.
type alwaysPut struct {
	*process
	client    *arm.Client
	operation arm.Operation
	// provisioning says that the last GET showed the PUT still under way.
	provisioning bool
	failures     int
}

var (
	theYardstick = contender{name: "always-PUT", start: func(_ context.Context, p *process) operator {
		return &alwaysPut{process: p, client: p.newClient()}
	}}
	// theInterception is the yardstick behind the policy, with its records on the object that it serves.
	theInterception = intercepted("the interception", armpolicy.Options{})
	theCarrier      = intercepted("the interception that carries", armpolicy.Options{Carry: true})
)

func intercepted(name string, options armpolicy.Options) contender {
	// A caller that has no object left sends its DELETE unbound, where only the option for report mode applies.
	obeys := func(at level, name string) bool { return at != asFlag || name == onDriftAnnotation }
	return contender{name: name, obeys: obeys, start: func(_ context.Context, p *process) operator {
		options.Key, options.Rules, options.ReportOnly = p.key, p.world.rules(), p.flags[onDriftAnnotation] == "report"
		policy, err := armpolicy.New(options)
		p.world.check(err)
		return &alwaysPut{process: p, client: p.newClient(policy)}
	}}
}

func (a *alwaysPut) observe(c change) {
	if c.before == nil || c.after == nil || c.before.Generation != c.after.Generation {
		a.enqueue(client.ObjectKey{}, 0)
	}
}

func (a *alwaysPut) reconcile(ctx context.Context, _ client.ObjectKey) time.Duration {
	id := a.world.id
	if len(a.informed.objects) == 0 {
		a.operation, a.provisioning, a.asked = "", false, nil
		if _, err := a.client.Delete(ctx, id, apiVersion, arm.DeleteOptions{}); err != nil {
			return a.fail()
		}
		return period
	}

	served := a.served()
	ctx, body := kube.Bind(ctx, a.kube, served.clone()), served.body(a.informed.password)
	if a.operation == "" && !a.provisioning {
		a.asked = body
		puts := a.world.azure.Counts().Puts
		reply, err := a.client.Put(ctx, id, apiVersion, body, arm.Precondition{})
		if err != nil {
			return a.fail()
		}
		a.attempt.skipped = a.world.azure.Counts().Puts == puts
		if a.operation = reply.Operation; a.operation != "" {
			return pollInterval
		}
	} else if a.operation != "" {
		progress, err := a.client.Poll(ctx, a.operation)
		if err != nil || progress.State == arm.Running {
			return pollInterval
		}
		if a.operation = ""; progress.State != arm.Succeeded {
			return a.fail()
		}
	}
	live, err := a.client.Get(ctx, id, apiVersion)
	if a.provisioning = bytes.Contains(live.Body, []byte(`"Creating"`)) || bytes.Contains(live.Body, []byte(`"Updating"`)); err != nil {
		return a.fail()
	} else if a.provisioning {
		return pollInterval
	}
	if a.failures = 0; !bytes.Equal(a.asked, body) {
		return time.Second
	}
	a.world.syncs++
	return period
}

func (a *alwaysPut) fail() time.Duration {
	a.failures++
	return min(time.Second<<min(a.failures-1, 10), 5*time.Minute)
}
