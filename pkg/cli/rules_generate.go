package cli

import (
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"github.com/putless/putless/pkg/internal/ruletools/swagger"
)

func newRulesGenerateCommand() *cobra.Command {
	var source, out string
	cmd := &cobra.Command{
		Use:   "generate --swagger DIR",
		Short: "Derive rules from Azure's Swagger",
		Long: `Derive rules from the Swagger files below a directory: read-only fields, secrets,
collections of child resources, and types with no GET.

It writes one file per resource provider, and removes the files of an earlier run that
are no longer needed. Use the result with --rules-dir. Give it every api-version that
you have: a field that is writable in any of them is not ignored.`,
		Example: "  putless rules generate --swagger azure-rest-api-specs/specification --out rules",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if info, err := os.Stat(source); err != nil {
				return fmt.Errorf("--swagger: %w", err)
			} else if !info.IsDir() {
				return fmt.Errorf("--swagger: %s is not a directory; unpack an archive first", source)
			}
			files, err := swagger.Generate(os.DirFS(source))
			if err != nil {
				return fmt.Errorf("%s: %w", source, err)
			}
			if err := swagger.Write(out, files); err != nil {
				return err
			}
			types, withRules := 0, 0
			for _, file := range files {
				types, withRules = types+file.Types, withRules+file.WithRules
			}
			_, err = fmt.Fprintf(cmd.OutOrStdout(), "Wrote %s (providers: %d, resource types: %d, with rules: %d)\n", out, len(files), types, withRules)
			return err
		},
	}
	cmd.Flags().StringVar(&source, "swagger", "", "the `directory` that holds the Swagger files, and all that they refer to")
	cmd.Flags().StringVar(&out, "out", "ignorerules/generated", "the `directory` to write to")
	cobra.CheckErr(cmd.MarkFlagRequired("swagger"))
	return cmd
}
