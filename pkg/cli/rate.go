package cli

import (
	"errors"
	"strconv"
)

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
