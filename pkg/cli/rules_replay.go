package cli

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/putless/putless/pkg/drift"
	"github.com/putless/putless/pkg/internal/textutil"
	"github.com/putless/putless/pkg/preview/replay"
)

const rulesTestHelp = `Say for each test case whether putless would send a PUT. The files hold JSON Lines, plain or gzip. Use - for standard input.

A case is {"name", "id", "apiVersion", "desired", "baseline", "observed"}. "desired" is the body that was PUT, "baseline" is
what a GET returned after that, and "observed" is what a later GET returns. A case may add "expect" (put or skip), and a
"kind" that groups it in the totals.

The exit code is 0 if every case gives what it expects, 1 if one does not, and 2 if the input cannot be read.`

// caseResult is a line of --output json.
type caseResult struct {
	Name   string       `json:"name"`
	Action drift.Action `json:"action"`
	Reason drift.Reason `json:"reason"`
	Paths  []string     `json:"paths"`
}

func newRulesTestCommand() *cobra.Command {
	var (
		dir    rulesDirFlag
		output outputFlag
	)
	cmd := &cobra.Command{
		Use:   "test FILE...",
		Short: "Say for recorded pairs of reads whether they would lead to a PUT",
		Long:  rulesTestHelp,
		Args:  cobra.MinimumNArgs(1),
		RunE: func(cmd *cobra.Command, files []string) error {
			catalog, err := dir.catalog()
			if err != nil {
				return err
			}
			out, tally := cmd.OutOrStdout(), replay.Tally{}
			err = eachCase(cmd, files, func(c replay.Case) error {
				outcome, err := replay.Run(catalog.For(c.Type, c.APIVersion), c.Bodies)
				if err != nil {
					return err
				}
				if met := tally.Add(c, outcome); output.json() {
					_, err = fmt.Fprintln(out, textutil.JSON(caseResult{c.Name, outcome.Action, outcome.Reason, outcome.Paths}))
				} else if !met {
					_, err = fmt.Fprintln(out, textutil.Escape(fmt.Sprintf("%s: %q expects %s, and gives %s", c.Where, c.Name, c.Expect, outcome)))
				}
				return err
			})
			if err == nil && !output.json() {
				err = tally.Print(out)
			}
			if total := tally.Total(); err == nil && total.Unmet > 0 {
				return &exitError{code: exitFinding, cause: fmt.Errorf("not as expected: %d of %d", total.Unmet, total.Put+total.Skip)}
			}
			return err
		},
	}
	dir.bind(cmd)
	output.bind(cmd)
	return withDiffExitCodes(cmd)
}

func eachCase(cmd *cobra.Command, files []string, visit func(replay.Case) error) error {
	inFile := func(file string) error {
		input, name, err := openInput(cmd, file)
		if err != nil {
			return err
		}
		defer input.Close()
		for c, err := range replay.Read(name, input) {
			if err != nil {
				return err
			}
			if err := visit(c); err != nil {
				return fmt.Errorf("%s: %w", c.Where, err)
			}
		}
		return nil
	}
	for _, file := range files {
		if err := inFile(file); err != nil {
			return err
		}
	}
	return nil
}
