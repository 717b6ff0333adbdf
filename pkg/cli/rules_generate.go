package cli

import (
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"github.com/putless/putless/pkg/cli/internal/rulegen"
)

func newRulesGenerateCommand() *cobra.Command {
	var out string
	cmd := &cobra.Command{
		Use:   "generate [--swagger DIR] [--bicep DIR]",
		Short: "Derive rules from Azure's schemas",
		Long: `Derive rules from Azure's Swagger, from Bicep's type definitions, or from both: read-only
fields, secrets, collections of child resources, and types that do not follow ARM's usual protocol.

It writes one file per resource provider and a list of all types, and removes the files of
an earlier run that are no longer needed. Use the result with --rules-dir. Give it every
api-version that you have: a field that is writable in any of them is not ignored.`,
		Example: "  putless rules generate --swagger azure-rest-api-specs/specification --bicep bicep-types-az/generated --out rules",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			swagger, err := schemaSource(cmd, "swagger")
			if err != nil {
				return err
			}
			bicep, err := schemaSource(cmd, "bicep")
			if err != nil {
				return err
			}
			result, err := rulegen.Generate(swagger, bicep)
			if err != nil {
				return err
			}
			if err := rulegen.Write(out, result.Files()); err != nil {
				return err
			}
			_, err = fmt.Fprintf(cmd.OutOrStdout(), "Wrote %s (providers: %d, resource types: %d, with rules: %d)\n", out, len(result.Rules), result.Types, result.WithRules)
			return err
		},
	}
	cmd.Flags().String("swagger", "", "the `directory` that holds the Swagger files, and all that they refer to")
	cmd.Flags().String("bicep", "", "the `directory` that holds Bicep's types.json files, at any depth")
	cmd.Flags().StringVar(&out, "out", "ignorerules/generated", "the `directory` to write to")
	cmd.MarkFlagsOneRequired("swagger", "bicep")
	return cmd
}

// schemaSource opens the directory that a flag names, if the flag was given.
func schemaSource(cmd *cobra.Command, name string) (rulegen.Source, error) {
	flag := cmd.Flag(name)
	if !flag.Changed {
		return rulegen.Source{}, nil
	}
	dir := flag.Value.String()
	if info, err := os.Stat(dir); err != nil {
		return rulegen.Source{}, fmt.Errorf("--%s: %w", name, err)
	} else if !info.IsDir() {
		return rulegen.Source{}, fmt.Errorf("--%s: %s is not a directory; unpack an archive first", name, dir)
	}
	return rulegen.Source{Name: dir, Dir: os.DirFS(dir)}, nil
}
