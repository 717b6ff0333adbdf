package bench

import (
	"bytes"
	"encoding/json"
	"os/exec"
	"testing"
	"time"

	"github.com/putless/putless/pkg/api/v1alpha1"
)

// BenchmarkPlan times putless plan over a fleet that is at rest, beside the time that pacing alone asks for its reads.
func BenchmarkPlan(b *testing.B) {
	// By default putless takes four fifths of ARM's bucket of 250 reads, which refills at 25 a second.
	const size, burst, perSecond = 1_000, 200, 20
	c := newCluster(b)
	c.grow(b, size)
	var manifests bytes.Buffer
	for n := range size {
		object := routeTable(n)
		object.SetGroupVersionKind(v1alpha1.GroupVersion.WithKind("ARMResource"))
		manifests.WriteString("---\n")
		check(b, json.NewEncoder(&manifests).Encode(object))
	}

	plan := exec.CommandContext(b.Context(), c.putless, "plan", "-f", "-")
	plan.Env, plan.Stdin = c.variables, &manifests
	counts, started := c.azure.Counts(), time.Now()
	if output, err := plan.CombinedOutput(); err != nil {
		b.Fatalf("%v: %s", err, output)
	}
	took, sent := time.Since(started).Seconds(), c.azure.Counts().Since(counts)

	if sent.Gets != size || sent.Total() != size {
		b.Errorf("want one GET for each object and nothing else, got %+v", sent)
	}
	const paced = (size - burst) / perSecond
	if took < paced || took > 1.5*paced {
		b.Errorf("the plan took %.1f s, and its reads must take %d", took, paced)
	}
	b.ReportMetric(took, "plan-seconds")
}
