package cli

import (
	"cmp"
	"fmt"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/putless/putless/pkg/internal/format/textutil"
	"github.com/putless/putless/pkg/internal/ruletools/rulelint"
)

const (
	projectADRDir = "docs/adr"
	// localADRDir is within a rules directory.
	localADRDir = "adr"
)

const rulesLintHelp = `Check the rules in DIR, or the built-in ones, and print every problem with its file and line.

Besides being well formed, each entry must name an ADR that exists, and have cases that give what they expect:

  ignore, preserve, unordered, settledStates  each rule is needed by a skip case, and the entry has a put case too
  sensitive                                   a case changes a value under it
  alwaysPut                                   a put case has equal bodies

The exit code is 0 without problems, 1 with, and 2 if the rules cannot be read.`

func newRulesLintCommand() *cobra.Command {
	var adrDir string
	cmd := &cobra.Command{
		Use:   "lint [DIR]",
		Short: "Check that rules are well formed, name an ADR and have cases",
		Long:  rulesLintHelp,
		Args:  cobra.MaximumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) (err error) {
			var result rulelint.Result
			switch {
			case len(args) == 0:
				result, err = rulelint.Builtin(cmp.Or(adrDir, projectADRDir))
			case adrDir != "":
				result, err = rulelint.Dir(args[0], adrDir)
			default:
				result, err = rulelint.Dir(args[0], filepath.Join(args[0], localADRDir), projectADRDir)
			}
			if err != nil {
				return err
			}
			for _, problem := range result.Problems {
				fmt.Fprintln(cmd.OutOrStdout(), textutil.Escape(problem.String()))
			}
			fmt.Fprintf(cmd.OutOrStdout(), "entries: %d, cases: %d, problems: %d\n", result.Entries, result.Cases, len(result.Problems))
			if len(result.Problems) > 0 {
				return &exitError{code: exitFinding}
			}
			return nil
		},
	}
	cmd.Flags().StringVar(&adrDir, "adr-dir", "", "the `directory` that holds the ADRs (default DIR/"+localADRDir+", then "+projectADRDir+")")
	return withDiffExitCodes(cmd)
}
