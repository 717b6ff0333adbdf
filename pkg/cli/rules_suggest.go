package cli

import (
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/putless/putless/pkg/drift"
	"github.com/putless/putless/pkg/internal/inspect/diffreport"
	"github.com/putless/putless/pkg/internal/inspect/replay"
	"github.com/putless/putless/pkg/internal/ruletools/suggest"
)

const rulesSuggestHelp = `Turn a drift into a rule entry, its cases and the draft of an ADR, which together pass 'putless rules lint'.

The drift comes from an ARMResource or two JSON files, as for 'putless diff', or from a file of cases, as for
'putless rules test'. Of several cases, those that expect a PUT are passed over. If the operator has repaired an object
already, the paths of its last drift are used.

The rules go to standard output, with the ADR as a comment, unless --out is given. Secrets in the cases are masked.
A rule is suggested only if it ends the drift and edits beside it are still caught.
Read the rule before you use it: whatever it hides is no longer repaired.

The exit code is 0 with a suggestion, 1 if nothing has drifted, and 2 if no rule is safe, or on trouble.`

func newRulesSuggestCommand() *cobra.Command {
	var (
		subject subjectFlags
		out     string
	)
	cmd := &cobra.Command{
		Use:   "suggest {NAME | BASELINE OBSERVED | CASES.jsonl}",
		Short: "Turn a recurring drift into a rule, its cases and the draft of an ADR",
		Long:  rulesSuggestHelp,
		Args:  cobra.RangeArgs(1, 2),
		RunE: func(cmd *cobra.Command, args []string) error {
			comparisons, err := subject.compareAny(cmd, args)
			if err != nil {
				return err
			}
			suggestion, err := suggest.From(comparisons...)
			if errors.Is(err, suggest.ErrNoDrift) {
				return &exitError{code: exitFinding, cause: err}
			} else if err != nil {
				return err
			}
			if out == "" {
				_, err := fmt.Fprintf(cmd.OutOrStdout(), "%s\n%s", suggestion.Rules, asComment(fmt.Sprintf("%s/%s.md:\n\n%s", localADRDir, suggestion.Name, suggestion.ADR)))
				return err
			}
			rulesPath, adrPath, err := suggestion.Write(out, filepath.Join(out, localADRDir))
			if err == nil {
				fmt.Fprintf(cmd.OutOrStdout(), "Wrote %s\nWrote %s, which still needs its reasons\n", rulesPath, adrPath)
			}
			return err
		},
	}
	subject.bind(cmd)
	cmd.Flags().StringVar(&out, "out", "", "write the rules to this `directory`, and the ADR to "+localADRDir+" within it; no file is replaced")
	return withDiffExitCodes(cmd)
}

// compareAny is compare that also takes a file of cases.
func (s *subjectFlags) compareAny(cmd *cobra.Command, args []string) ([]*diffreport.Comparison, error) {
	if len(args) == 2 || !namesFile(args[0]) || slices.ContainsFunc(clusterFlags, cmd.Flags().Changed) {
		comparison, err := s.compare(cmd, args)
		return []*diffreport.Comparison{comparison}, err
	}
	if err := refuseFlags(cmd, fileFlags, "two JSON files"); err != nil {
		return nil, err
	}
	catalog, err := s.rulesDir.catalog()
	if err != nil {
		return nil, err
	}
	var all, harmless []*diffreport.Comparison
	err = eachCase(cmd, args, func(c replay.Case) error {
		comparison, err := diffreport.FromCase(catalog.For(c.Type, c.APIVersion), c)
		if all = append(all, comparison); err == nil && c.Expect != drift.Put && comparison.Reason == drift.ReasonDrift {
			harmless = append(harmless, comparison)
		}
		return err
	})
	if len(all) == 1 {
		return all, err
	}
	return harmless, err
}

func asComment(text string) string {
	var comment strings.Builder
	for line := range strings.Lines(text) {
		comment.WriteString(strings.TrimSpace("# "+line) + "\n")
	}
	return comment.String()
}
