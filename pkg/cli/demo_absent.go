//go:build nodemo

package cli

import (
	"errors"

	"github.com/spf13/cobra"
)

// newDemoCommand is the image's. The demo cannot run there, and linking its control plane would cost the operator 8 MiB:
// that runs templates, which call methods by name, so the linker would have to keep every unused one.
func newDemoCommand() *cobra.Command {
	return &cobra.Command{
		Use:                "demo",
		Hidden:             true,
		DisableFlagParsing: true,
		RunE: func(*cobra.Command, []string) error {
			return errors.New("the image has no demo, which needs a shell and a Kubernetes API server: build putless with 'make build', and run the demo with that")
		},
	}
}
