// Package cli is the putless command line.
// It is not part of the library that the manual describes, and may change in any release.
package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"syscall"

	"github.com/spf13/cobra"
)

// Main runs the command that args name, without the program's own name, and returns the exit code.
// The first interrupt stops the command cleanly, and a second one ends the process.
func Main(args []string) int {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	context.AfterFunc(ctx, stop)
	return execute(ctx, newRootCommand(), args)
}

func newRootCommand() *cobra.Command {
	var askedVersion bool
	root := &cobra.Command{
		Use:           "putless",
		Short:         "Keep Azure resources as declared, and PUT only when something changed",
		SilenceErrors: true,
		SilenceUsage:  true,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if askedVersion {
				return printVersion(cmd, nil)
			}
			return cmd.Help()
		},
	}
	// cobra's own flag needs a template for our wording, and a program that can run one keeps every unused method.
	root.Flags().BoolVarP(&askedVersion, "version", "v", false, "print the version")
	root.SetFlagErrorFunc(func(cmd *cobra.Command, err error) error {
		return fmt.Errorf("%w\nRun '%s --help' for the flags", err, cmd.CommandPath())
	})
	root.AddCommand(
		newOperatorCommand(),
		newProxyCommand(),
		newDemoCommand(),
		newEmulatorCommand(),
		newValidateCommand(),
		newSchemaCommand(),
		newPlanCommand(),
		newDiffCommand(),
		newImportCommand(),
		newStatusCommand(),
		newRulesCommand(),
		newManifestsCommand(),
		newVersionCommand(),
	)
	return root
}

// exitError lets a command choose its exit code. With no cause, nothing is printed.
type exitError struct {
	code  int
	cause error
}

func (e *exitError) Error() string {
	if e.cause == nil {
		return fmt.Sprintf("exit code %d", e.code)
	}
	return e.cause.Error()
}

func (e *exitError) Unwrap() error { return e.cause }

func execute(ctx context.Context, root *cobra.Command, args []string) int {
	root.SetArgs(append([]string{}, args...)) // cobra takes nil to mean os.Args
	err := root.ExecuteContext(ctx)
	if err == nil {
		return 0
	}
	exit, chosen := errors.AsType[*exitError](err)
	if !chosen {
		exit = &exitError{code: 1, cause: err}
	}
	if exit.cause != nil {
		fmt.Fprintln(root.ErrOrStderr(), "putless:", err)
	}
	return exit.code
}
