package testenv

import (
	"testing"

	"github.com/putless/putless/config"
	"github.com/putless/putless/pkg/kube/controlplane"
)

// Cluster starts an API server with the CRDs for one benchmark alone, and returns the path of its kubeconfig. It needs no Main.
func Cluster(b *testing.B) string {
	b.Helper()
	silenceLibraries()
	plane, err := controlplane.Start(b.Context(), controlplane.Options{CRDs: config.FS})
	if err != nil {
		b.Fatal(err)
	}
	b.Cleanup(func() {
		if err := plane.Stop(); err != nil {
			b.Error(err)
		}
	})
	return plane.Kubeconfig
}
