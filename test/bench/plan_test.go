package bench

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os/exec"
	"testing"
	"time"

	"github.com/putless/putless/pkg/api/v1alpha1"
)

// measurePlan times putless plan over a fleet that is at rest. For comparison it plans by single GETs too, with no pacing, which would take 40 s.
func (c *cluster) measurePlan(b *testing.B) {
	const mostSeconds, mostReads = 5, 100
	var manifests bytes.Buffer
	for n := range c.size {
		object := routeTable(n)
		object.SetGroupVersionKind(v1alpha1.GroupVersion.WithKind("ARMResource"))
		manifests.WriteString("---\n")
		check(b, json.NewEncoder(&manifests).Encode(object))
	}
	plan := func(args ...string) []byte {
		cmd := exec.CommandContext(b.Context(), c.putless, append([]string{"plan", "-f", "-", "--output=json"}, args...)...)
		cmd.Env, cmd.Stdin = c.variables, bytes.NewReader(manifests.Bytes())
		output, err := cmd.CombinedOutput()
		if err != nil {
			b.Fatalf("%v: %.2000s", err, output)
		}
		return output
	}

	counts, started := c.azure.Counts(), time.Now()
	byLists := plan()
	took, sent := time.Since(started).Seconds(), c.azure.Counts().Since(counts)
	printRow("Planning", number(c.size), fmt.Sprintf("%.1f s", took), number(sent.Lists), number(sent.Gets))
	if took > mostSeconds || sent.Total() > mostReads || sent.Total() != sent.Gets+sent.Lists {
		b.Errorf("the plan took %.1f s and %+v, and may take %d s and %d reads", took, sent, mostSeconds, mostReads)
	}
	if byGets := plan(bySingleGet, unpaced); !bytes.Equal(byLists, byGets) {
		b.Errorf("by lists the plan is\n%.1000s\nand by GETs\n%.1000s", byLists, byGets)
	}
}
