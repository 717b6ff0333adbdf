package cli

import (
	"bytes"
	"fmt"
	"io"
	"io/fs"

	"github.com/spf13/cobra"

	"github.com/putless/putless/config"
)

func newManifestsCommand() *cobra.Command {
	var crdsOnly bool
	cmd := &cobra.Command{
		Use:     "manifests",
		Short:   "Print the CRDs and the operator's ClusterRole",
		Example: "  putless manifests | kubectl apply --server-side -f -",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if crdsOnly {
				return printManifests(cmd.OutOrStdout(), "crd")
			}
			return printManifests(cmd.OutOrStdout(), "crd", "rbac")
		},
	}
	cmd.Flags().BoolVar(&crdsOnly, "crds", false, "print the CRDs only")
	return cmd
}

func printManifests(out io.Writer, dirs ...string) error {
	for _, dir := range dirs {
		files, err := fs.Glob(config.FS, dir+"/*.yaml")
		if err != nil {
			return err
		}
		for _, file := range files {
			text, err := config.FS.ReadFile(file)
			if err != nil {
				return err
			}
			if _, err := fmt.Fprintf(out, "---\n%s", bytes.TrimPrefix(text, []byte("---\n"))); err != nil {
				return err
			}
		}
	}
	return nil
}
