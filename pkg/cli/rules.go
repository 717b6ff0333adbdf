package cli

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/spf13/cobra"

	"github.com/putless/putless/pkg/internal/textutil"
	"github.com/putless/putless/pkg/rules"
)

// The exit codes of diff(1), which the tools share: a finding, as opposed to a failure to look.
const (
	exitFinding = 1
	exitTrouble = 2
)

func newRulesCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "rules",
		Short: "Explain, test, lint and write the rules that say what is not drift",
		Args:  cobra.NoArgs,
		RunE:  func(cmd *cobra.Command, _ []string) error { return cmd.Help() },
	}
	cmd.AddCommand(
		newRulesExplainCommand(),
		newRulesGenerateCommand(),
		newRulesLintCommand(),
		newRulesSuggestCommand(),
		newRulesTestCommand(),
	)
	return cmd
}

// withDiffExitCodes makes every error exit with 2, usage errors included, so that 1 always means a finding.
func withDiffExitCodes(cmd *cobra.Command) *cobra.Command {
	trouble := func(err error) error {
		if _, chosen := errors.AsType[*exitError](err); err == nil || chosen {
			return err
		}
		return &exitError{code: exitTrouble, cause: err}
	}
	checkArgs, run := cmd.Args, cmd.RunE
	cmd.Args = func(cmd *cobra.Command, args []string) error {
		if err := checkArgs(cmd, args); err != nil {
			return trouble(fmt.Errorf("%w\nRun '%s --help' for the usage", err, cmd.CommandPath()))
		}
		return nil
	}
	cmd.RunE = func(cmd *cobra.Command, args []string) error { return trouble(run(cmd, args)) }
	cmd.SetFlagErrorFunc(func(cmd *cobra.Command, err error) error { return trouble(cmd.Root().FlagErrorFunc()(cmd, err)) })
	return cmd
}

// rulesDirFlag is --rules-dir.
type rulesDirFlag string

func (d *rulesDirFlag) bind(cmd *cobra.Command) {
	cmd.Flags().StringVar((*string)(d), "rules-dir", "", "a `directory` of rules that add to the built-in ones")
}

func (d *rulesDirFlag) catalog() (*rules.Catalog, error) {
	if *d == "" {
		return rules.Builtin(), nil
	}
	return rules.Load(string(*d))
}

// outputFlag is --output. Every command offers text and json.
type outputFlag struct {
	format string
	// further is a third format, if the command has one.
	further string
}

func (o *outputFlag) bind(cmd *cobra.Command) { cmd.Flags().VarP(o, "output", "o", o.choices()) }

func (o *outputFlag) choices() string {
	if o.further != "" {
		return "text, json or " + o.further
	}
	return "text or json"
}

func (*outputFlag) Type() string { return "format" }

func (o *outputFlag) String() string { return cmp.Or(o.format, "text") }

func (o *outputFlag) Set(text string) error {
	if o.format = text; text == "text" || text == "json" || text == o.further && text != "" {
		return nil
	}
	return errors.New("it must be " + o.choices())
}

func (o *outputFlag) json() bool { return o.format == "json" }

// print writes a report as JSON, or its text.
func (o *outputFlag) print(cmd *cobra.Command, report any, text string) error {
	if o.json() {
		text = textutil.JSON(report) + "\n"
	}
	_, err := io.WriteString(cmd.OutOrStdout(), text)
	return err
}

// openInput opens a file, or standard input for "-", and says what to call it.
func openInput(cmd *cobra.Command, arg string) (input io.ReadCloser, name string, err error) {
	if arg == "-" {
		return io.NopCloser(cmd.InOrStdin()), "standard input", nil
	}
	input, err = os.Open(arg)
	return input, arg, err
}
