package cli

import (
	"github.com/spf13/cobra"

	"github.com/putless/putless/pkg/arm"
	"github.com/putless/putless/pkg/engine"
	"github.com/putless/putless/pkg/observe/browse"
)

// bulkReadsFlag is --bulk-reads of the commands that read Azure once.
type bulkReadsFlag struct{ mode engine.BulkReads }

func (f *bulkReadsFlag) bind(cmd *cobra.Command) {
	f.mode = engine.BulkReadsAuto
	cmd.Flags().Var(parsed[engine.BulkReads]{&f.mode, "mode", engine.ParseBulkReads}, "bulk-reads",
		"never, to read each resource by its GET; by default a list stands in for many where that is cheaper")
}

func (f *bulkReadsFlag) never() bool { return f.mode == engine.BulkReadsNever }

func (f *bulkReadsFlag) reader(azure *arm.Client) browse.Reader {
	return browse.Reader{Azure: azure, GetsOnly: f.never()}
}
