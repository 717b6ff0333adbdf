package cli

import "github.com/putless/putless/pkg/engine/goal"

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
