package cli

import (
	"errors"
	"fmt"
	"net"
	"strconv"

	"github.com/spf13/pflag"

	"github.com/putless/putless/pkg/engine/goal"
)

// parsed is a flag whose value a function makes from its text. Help shows kind as the name of that value.
type parsed[T any] struct {
	value *T
	kind  string
	parse func(string) (T, error)
}

func (f parsed[T]) String() string { return fmt.Sprint(*f.value) }

func (f parsed[T]) Type() string { return f.kind }

func (f parsed[T]) Set(text string) (err error) {
	*f.value, err = f.parse(text)
	return err
}

// bindAddress is a flag that holds host:port, or 0 for no listener.
func bindAddress(address *string) pflag.Value {
	return parsed[string]{address, "address", func(text string) (string, error) {
		_, port, _ := net.SplitHostPort(text) // After an error there is no port.
		if _, err := strconv.ParseUint(port, 10, 16); err != nil && text != "0" {
			return "", errors.New("it must be host:port, such as :8080 or 127.0.0.1:8080, or 0 to turn the listener off")
		}
		return text, nil
	}}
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
func rate(perSecond *float64) pflag.Value {
	return parsed[float64]{perSecond, "rate", func(text string) (float64, error) {
		value, err := strconv.ParseFloat(text, 64)
		if inRange := value == 0 || (value >= 0.001 && value <= 1e6); err != nil || !inRange {
			return 0, errors.New("it must be a number of requests per second, from 0.001 to 1000000, or 0 to turn pacing off")
		}
		return value, nil
	}}
}
