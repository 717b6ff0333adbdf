package cli

import (
	"cmp"
	"errors"
	"net"
	"strconv"

	"github.com/putless/putless/pkg/engine"
	"github.com/putless/putless/pkg/engine/goal"
)

// bindAddress is a flag that holds host:port, or 0 for no listener.
type bindAddress string

func (a *bindAddress) String() string { return string(*a) }

func (*bindAddress) Type() string { return "address" }

func (a *bindAddress) Set(text string) error {
	if text != "0" {
		_, port, err := net.SplitHostPort(text)
		if err == nil {
			_, err = strconv.ParseUint(port, 10, 16)
		}
		if err != nil {
			return errors.New("it must be host:port, such as :8080 or 127.0.0.1:8080, or 0 to turn the listener off")
		}
	}
	*a = bindAddress(text)
	return nil
}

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

// onDrift is a flag that is true for report, and false for repair.
type onDrift bool

func (*onDrift) Type() string { return "mode" }

func (o *onDrift) String() string {
	if *o {
		return "report"
	}
	return "repair"
}

func (o *onDrift) Set(text string) error {
	reportOnly, err := goal.ParseOnDrift(text)
	*o = onDrift(reportOnly)
	return err
}

// rate is a flag that holds requests per second, or 0.
type rate float64

func (r *rate) String() string { return strconv.FormatFloat(float64(*r), 'g', -1, 64) }

func (*rate) Type() string { return "rate" }

func (r *rate) Set(text string) error {
	value, err := strconv.ParseFloat(text, 64)
	if inRange := value == 0 || (value >= 0.001 && value <= 1e6); err != nil || !inRange {
		return errors.New("it must be a number of requests per second, from 0.001 to 1000000, or 0 to turn pacing off")
	}
	*r = rate(value)
	return nil
}
