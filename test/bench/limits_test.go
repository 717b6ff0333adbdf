package bench

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/putless/putless/pkg/armtest"
	"github.com/putless/putless/pkg/testenv"
)

const (
	mostMiB = 300
	// tenants each have a namespace, since the heavy objects of one namespace would take turns.
	tenants = 3
	widgets = "Example.Bench/widgets"
)

// BenchmarkLimits gives a new operator the same objects in three namespaces, for each case. An object at a limit is created, and then
// repaired after a refusal from Azure, which covers the diff and the scrubbing of errors. One past a limit must stall, with no PUT.
func BenchmarkLimits(b *testing.B) {
	long(b)
	c := newCluster(b)
	for _, tc := range limitCases() {
		b.Run(tc.name, func(b *testing.B) {
			var namespaces []string
			var all []subject
			for n := range tenants {
				namespaces = append(namespaces, fmt.Sprint(tc.name, "-", n))
				all = append(all, c.populate(b, namespaces[n], tc)...)
			}
			own := *c
			own.variables = append(slices.Clone(c.variables), "AZURE_TARGET_NAMESPACES="+strings.Join(namespaces, ","))
			profiles := newProfiles(b)
			p := own.startPutless(b, time.Hour, unpaced, profiles.flag())
			c.exercise(b, all)

			peak := p.memoryMiB("VmHWM")
			if printRow("At the limits", tc.name, mebibytes(peak)); peak >= mostMiB {
				b.Errorf("the operator took %.0f MiB, and may take %d", peak, mostMiB)
			}
			profiles.save()
		})
	}
}

func (c *cluster) populate(b *testing.B, namespace string, tc limitCase) (all []subject) {
	check(b, c.client.Create(b.Context(), &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: namespace}}))
	for n := range tc.secrets {
		// Each has a text of its own, or the operator would keep one copy for all.
		text := fmt.Sprint(namespace, n)
		check(b, c.client.Create(b.Context(), &corev1.Secret{
			ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: fmt.Sprint("s", n)},
			StringData: map[string]string{"large": text + strings.Repeat("x", largeKeyBytes-len(text)), "small": "word"},
		}))
	}
	for _, s := range tc.subjects {
		s.object = s.object.DeepCopy()
		s.object.Namespace, s.object.Spec.Name = namespace, namespace+"-"+s.object.Name
		if s.inAzure != "" {
			check(b, c.azure.Put(s.id(), s.inAzure))
			s.object.Annotations = map[string]string{"putless.dev/adopt": "true", "putless.dev/undeclared": "reset"} // No PUT could carry so much.
		}
		check(b, c.client.Create(b.Context(), s.object))
		all = append(all, s)
	}
	return all
}

func (s subject) id() string {
	return testenv.Group + "/providers/" + widgets + "/" + s.object.Spec.Name
}

func (c *cluster) exercise(b *testing.B, all []subject) {
	for _, s := range all {
		c.awaitVerdict(b, s)
		if puts := c.azure.CountsFor(s.id()).Puts; s.refusal != "" && puts > 0 && len(s.object.Spec.Exports) == 0 {
			b.Errorf("%s is refused, and has sent %d PUTs", s.object.Name, puts)
		}
	}
	all = slices.DeleteFunc(all, func(s subject) bool { return !s.drifts })
	for _, s := range all {
		check(b, c.azure.Edit(s.id(), `{"tags": {"team": "another"}}`))
		c.azure.Inject(armtest.Fault{Method: http.MethodPut, ID: s.id(), Status: http.StatusConflict, Code: "Conflict", Message: "try again"})
	}
	for _, s := range all {
		check(b, c.client.Patch(b.Context(), s.object, client.RawPatch(types.MergePatchType, []byte(`{"metadata": {"annotations": {"sync": "now"}}}`))))
	}
	for _, s := range all {
		await(b, "the repair", func() bool { return c.azure.Value(s.id(), "/tags/team") == "shop" })
		c.awaitVerdict(b, s)
	}
}

// awaitVerdict waits until the object is Ready, or refused, whichever it should be. The other fails the benchmark.
func (c *cluster) awaitVerdict(b *testing.B, s subject) {
	await(b, s.object.Name, func() bool {
		check(b, c.client.Get(b.Context(), client.ObjectKeyFromObject(s.object), s.object))
		ready := meta.FindStatusCondition(s.object.Status.Conditions, "Ready")
		switch {
		case ready == nil:
			return false
		case s.refusal == "" && ready.Status == metav1.ConditionTrue, s.refusal != "" && strings.Contains(ready.Message, s.refusal):
			return true
		case ready.Status == metav1.ConditionTrue, meta.IsStatusConditionTrue(s.object.Status.Conditions, "Stalled"):
			b.Fatalf("%s has %s: %s; want the refusal %q", s.object.Name, ready.Reason, ready.Message, s.refusal)
		}
		return false
	})
}
