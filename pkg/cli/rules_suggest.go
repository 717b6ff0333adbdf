package cli

import (
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/putless/putless/pkg/cli/internal/suggest"
	"github.com/putless/putless/pkg/drift"
	"github.com/putless/putless/pkg/preview/diffreport"
	"github.com/putless/putless/pkg/preview/replay"
)

const rulesSuggestHelp = `Suggest a rule that ignores a harmless drift, with test cases and a draft decision record (ADR) that pass 'putless rules lint'.

The drift comes from an ARMResource or two JSON files, as for 'putless diff', or from a file of cases, as for
'putless rules test'. If the file has several cases, those that expect a PUT are left out. If the operator has repaired an object
already, the paths of its last drift are used.

With --learned, suggest one entry for each type from the paths in status.learned. Its ADR says how many objects learned
each path. Paths that a rule covers already are left out. That reads the cluster only, and needs no Azure credential.

The rules go to standard output, with the ADR as a comment, unless --out is given. Secrets in the cases are masked.
A rule is suggested only if it hides this drift and still catches edits to nearby fields.
Read the rule before you use it: whatever it hides is no longer repaired.

The exit code is 0 with a suggestion, 1 if nothing has drifted or been learned, and 2 if no rule is safe or on an error.`

func newRulesSuggestCommand() *cobra.Command {
	var (
		subject                subjectFlags
		out                    string
		learned, allNamespaces bool
	)
	cmd := &cobra.Command{
		Use:   "suggest {NAME | BASELINE OBSERVED | CASES.jsonl | --learned}",
		Short: "Turn a recurring drift into a rule, its cases and the draft of an ADR",
		Long:  rulesSuggestHelp,
		Args: func(cmd *cobra.Command, args []string) error {
			switch {
			case allNamespaces && (!learned || subject.namespace != ""):
				return errors.New("--all-namespaces goes with --learned, and not with --namespace")
			case learned && len(args) > 0:
				return errors.New("--learned reads all ARMResources and Baselines, and takes no argument")
			case learned:
				return nil
			}
			return cobra.RangeArgs(1, 2)(cmd, args)
		},
		RunE: func(cmd *cobra.Command, args []string) (err error) {
			var suggestions []*suggest.Suggestion
			if learned {
				suggestions, err = subject.suggestLearned(cmd)
			} else {
				suggestions, err = subject.suggestForDrift(cmd, args)
			}
			if err != nil {
				return err
			}
			return deliver(cmd.OutOrStdout(), suggestions, out)
		},
	}
	cmd.Flags().BoolVar(&learned, "learned", false, "gather what ARMResources and Baselines have learned, in all namespaces unless -n names one")
	cmd.Flags().BoolVarP(&allNamespaces, "all-namespaces", "A", false, "with --learned, read all namespaces, as is the default")
	subject.bind(cmd)
	cmd.Flags().StringVar(&out, "out", "", "write the rules to this `directory`, and the ADR to "+localADRDir+" within it; no file is replaced")
	return withDiffExitCodes(cmd)
}

func (s *subjectFlags) suggestForDrift(cmd *cobra.Command, args []string) ([]*suggest.Suggestion, error) {
	comparisons, err := s.compareAny(cmd, args)
	if err != nil {
		return nil, err
	}
	suggestion, err := suggest.From(comparisons...)
	if errors.Is(err, suggest.ErrNoDrift) {
		return nil, &exitError{code: exitFinding, cause: err}
	}
	return []*suggest.Suggestion{suggestion}, err
}

// deliver writes the files to dir or, without one, prints a rule file that has the ADRs as comments.
func deliver(out io.Writer, suggestions []*suggest.Suggestion, dir string) error {
	if dir == "" {
		for _, s := range suggestions {
			if _, err := fmt.Fprintf(out, "%s\n%s", s.Rules, asComment(fmt.Sprintf("%s/%s.md:\n\n%s", localADRDir, s.Name, s.ADR))); err != nil {
				return err
			}
		}
		return nil
	}
	written, err := suggest.Write(dir, filepath.Join(dir, localADRDir), suggestions...)
	for _, files := range written {
		fmt.Fprintf(out, "Wrote %s\nWrote %s, a draft: add why the rules are safe\n", files.Rules, files.ADR)
	}
	return err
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
