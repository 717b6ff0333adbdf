package cli

import (
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/spf13/cobra"

	"github.com/putless/putless/pkg/armtest"
	"github.com/putless/putless/pkg/internal/textutil"
)

type emulatorFlags struct {
	listen, caFile string
	operationTime  time.Duration
	changeLag      time.Duration
	throttle       bool
	policyTags     map[string]string
}

func newEmulatorCommand() *cobra.Command {
	var flags emulatorFlags
	cmd := &cobra.Command{
		Use:   "emulator",
		Short: "Run a local emulator of Azure Resource Manager",
		Long: `Run a stateful emulator of Azure Resource Manager over TLS, until interrupted.

It prints the variables that point an operator at it, and gives a token to
anyone who can reach it. Its state is kept in memory only.`,
		Example: `  putless emulator > emulator.env    # then, in another shell:
  . ./emulator.env && putless operator`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error { return flags.run(cmd) },
	}
	cmd.Flags().StringVar(&flags.listen, "listen", "127.0.0.1:0", "address to listen on; port 0 picks a free one")
	cmd.Flags().StringVar(&flags.caFile, "ca-file", "", "where to write the certificate that clients must trust (default: a temporary file)")
	cmd.Flags().DurationVar(&flags.operationTime, "operation-time", time.Second, "how long a long-running operation takes")
	cmd.Flags().DurationVar(&flags.changeLag, "change-lag", 5*time.Second, "how long a change takes to show in Resource Graph's change tables")
	cmd.Flags().BoolVar(&flags.throttle, "throttle", false, "answer 429 beyond the documented request limits of ARM, Storage and Network, including the limits on lists")
	cmd.Flags().StringToStringVar(&flags.policyTags, "policy-tag", nil, "NAME=VALUE of a tag that Azure Policy sets on every write")
	return cmd
}

func (f emulatorFlags) run(cmd *cobra.Command) error {
	if f.operationTime <= 0 {
		return fmt.Errorf("--operation-time must be positive, not %s", f.operationTime)
	}
	if f.changeLag < 0 {
		return fmt.Errorf("--change-lag must be 0 or more, not %s", f.changeLag)
	}

	options := armtest.Options{OperationTime: f.operationTime}
	if f.throttle {
		options.Limits = slices.Concat(armtest.FrontDoorLimits(), armtest.ProviderLimits(), armtest.ListLimits())
	}
	server := armtest.New(options)
	server.SetPolicyTags(f.policyTags)
	server.RecordChanges(armtest.ChangeTables{Lag: f.changeLag})
	if err := server.Listen(f.listen); err != nil {
		return fmt.Errorf("--listen: %w", err)
	}
	defer server.Close()

	if f.caFile == "" {
		dir, err := os.MkdirTemp("", "putless-emulator-")
		if err != nil {
			return fmt.Errorf("making a directory for the certificate (or set --ca-file): %w", err)
		}
		defer func() { _ = os.RemoveAll(dir) }()
		f.caFile = filepath.Join(dir, "ca.pem")
	}
	variables, err := server.Environment(f.caFile)
	if err != nil {
		return fmt.Errorf("--ca-file: %w", err)
	}
	if _, err := io.WriteString(cmd.OutOrStdout(), textutil.Exports("", variables)); err != nil {
		return err
	}
	cmd.PrintErrf("The ARM emulator is listening on %s. Press Ctrl-C to stop it.\n", server.URL())

	<-cmd.Context().Done()
	counts := server.Counts()
	cmd.PrintErrf("Requests: %d (GET %d, PUT %d, throttled %d).\n", counts.Total(), counts.Gets, counts.Puts, counts.Throttled)
	return nil
}
