package cli

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/spf13/cobra"

	"github.com/putless/putless/pkg/cli/internal/rulelint"
	"github.com/putless/putless/pkg/internal/textutil"
	"github.com/putless/putless/pkg/rules/rulefile"
)

const (
	projectADRDir = "docs/adr"
	// localADRDir is within a rules directory.
	localADRDir = "adr"
)

const rulesLintHelp = `Check rule files and manifests, or the built-in rules, and print every problem with its file and line.

Besides being well formed, each entry must name an existing ADR (a decision record that says why its rules are safe), and
have test cases that pass. A skip case expects no PUT, and a put case expects one. The cases that each kind of rule needs:

  ignore, preserve, unordered, keyed,
  instants, settledStates                     a skip case that fails without the rule, and one put case for the entry
  sensitive                                   a case that changes a value under the path
  alwaysPut                                   a put case whose baseline and observed are equal

In a manifest, spec.rules and the annotation putless.dev/rules must be well formed and name an ADR. Use - for standard input.
An ADR that is still a draft, or a type that Azure's schemas lack, causes a warning, which does not change the exit code.

The exit code is 0 if there are no problems, 1 if there are, and 2 if the rules cannot be read.`

func newRulesLintCommand() *cobra.Command {
	var adrDir string
	cmd := &cobra.Command{
		Use:   "lint [DIR | FILE]...",
		Short: "Check that rules are well formed, name an ADR and have cases",
		Long:  rulesLintHelp,
		Args:  cobra.ArbitraryArgs,
		RunE: func(cmd *cobra.Command, args []string) error {
			result, err := lint(cmd, args, adrDir)
			if err != nil {
				return err
			}
			for _, problem := range slices.Concat(result.Problems, result.Warnings) {
				fmt.Fprintln(cmd.OutOrStdout(), textutil.Escape(problem.String()))
			}
			if result.Objects > 0 {
				fmt.Fprintf(cmd.OutOrStdout(), "objects with rules: %d, ", result.Objects)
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

func lint(cmd *cobra.Command, args []string, adrDir string) (rulelint.Result, error) {
	if len(args) == 0 {
		return rulelint.Builtin(cmp.Or(adrDir, projectADRDir))
	}
	var files []rulefile.File
	var adrDirs []string
	for _, arg := range args {
		read, dir, err := readLintInput(cmd, arg)
		if err != nil {
			return rulelint.Result{}, err
		}
		files, adrDirs = append(files, read...), append(adrDirs, filepath.Join(dir, localADRDir))
	}
	if adrDirs = append(slices.Compact(adrDirs), projectADRDir); adrDir != "" {
		adrDirs = []string{adrDir}
	}
	return rulelint.Files(files, rulelint.InDirs(adrDirs...)), nil
}

// readLintInput reads a file, standard input or the top of a directory, and says which directory that lies in.
func readLintInput(cmd *cobra.Command, arg string) (files []rulefile.File, dir string, err error) {
	if info, err := os.Stat(arg); arg != "-" && (err != nil || info.IsDir()) {
		files, err := rulelint.ReadDir(arg)
		return files, arg, err
	}
	data, name, err := readInput(cmd, arg)
	return []rulefile.File{{Name: name, Data: data}}, filepath.Dir(arg), err
}
