package cli

import (
	"cmp"

	"github.com/putless/putless/pkg/engine"
)

// bulkReads is the flag for an engine.BulkReads.
type bulkReads engine.BulkReads

func (*bulkReads) Type() string { return "mode" }

func (b *bulkReads) String() string {
	return string(cmp.Or(engine.BulkReads(*b), engine.BulkReadsAuto))
}

func (b *bulkReads) Set(text string) error {
	mode, err := engine.ParseBulkReads(text)
	*b = bulkReads(mode)
	return err
}
