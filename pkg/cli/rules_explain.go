package cli

import (
	"errors"
	"fmt"
	"io"

	"github.com/spf13/cobra"

	"github.com/putless/putless/pkg/internal/textutil"
	"github.com/putless/putless/pkg/preview/diffreport"
)

func newRulesExplainCommand() *cobra.Command {
	var (
		dir        rulesDirFlag
		output     outputFlag
		apiVersion string
	)
	cmd := &cobra.Command{
		Use:     "explain TYPE",
		Short:   "List the rules of a resource type, each with its file, line and decision record (ADR)",
		Example: "  putless rules explain Microsoft.Network/virtualNetworks --api-version 2024-05-01",
		Args:    cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			if err := errors.Join(checkType(args[0]), checkAPIVersion(apiVersion)); err != nil {
				return err
			}
			catalog, err := dir.catalog()
			if err != nil {
				return err
			}
			all := []*diffreport.Rule{}
			for _, rule := range catalog.For(args[0], apiVersion).Rules() {
				all = append(all, diffreport.Describe(rule))
			}
			out := cmd.OutOrStdout()
			if output.json() {
				return output.print(cmd, all, "")
			}
			printRules(out, all)
			if len(all) == len(catalog.For("", apiVersion).Rules()) {
				fmt.Fprintf(out, "\n%s has no rules of its own: these are the ones for all types.\n", args[0])
			}
			if apiVersion == "" {
				fmt.Fprintln(out, "\nRules that name an api-version are listed only with --api-version.")
			}
			return nil
		},
	}
	dir.bind(cmd)
	output.bind(cmd)
	cmd.Flags().StringVar(&apiVersion, "api-version", "", "the api-`version`, to list the rules limited to that version too")
	return withDiffExitCodes(cmd)
}

// printRules groups neighbours that share a file and an ADR.
func printRules(out io.Writer, all []*diffreport.Rule) {
	previous := ""
	for _, rule := range all {
		heading := rule.File
		if rule.ADR != "" {
			heading += ", ADR " + rule.ADR
		}
		if heading != previous {
			if previous != "" {
				fmt.Fprintln(out)
			}
			fmt.Fprintln(out, textutil.Escape(heading))
		}
		previous = heading
		fmt.Fprintf(out, "%6d  %s\n", rule.Line, textutil.Escape(rule.Text))
	}
}
