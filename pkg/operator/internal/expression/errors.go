package expression

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/google/cel-go/cel"
	"github.com/google/cel-go/common"
	"github.com/google/cel-go/common/types"
	"github.com/google/cel-go/interpreter"
)

// ErrAbsent is in the error of an expression that reads a member or an element that is not there.
var ErrAbsent = errors.New("reads a value that is not there")

// Withheld stands in a tree for a secret. An expression that reads it fails.
var Withheld any = withheld{}

type withheld struct{}

var (
	errWithheld     = errors.New("reads a value that derives from a secret")
	errTooCostly    = fmt.Errorf("is too costly: it exceeds the cost limit of %d", maxCost)
	errTooManyNodes = fmt.Errorf("is too costly: with those before it, it has more than %d values and operations", maxSharedNodes)
	errTooLarge     = fmt.Errorf("is too costly: a value exceeds the size limit of %d KiB", maxBytes>>10)
)

// causes are the parts of CEL's errors that can be shown. The rest may quote a value, and so a secret.
var causes = []string{
	"no such overload", "type conversion error", "division by zero", "modulus by zero", "integer overflow",
	"index out of range", "invalid substring range", "error during formatting", "illegal base64 data", "invalid UTF-8",
}

// explain never passes CEL's own text on.
func (p *Program) explain(err error) error {
	if _, cancelled := errors.AsType[interpreter.EvalCancelledError](err); cancelled {
		return errTooCostly
	}
	for _, own := range []error{errTooLarge, errWithheld} {
		if errors.Is(err, own) {
			return own
		}
	}
	var at string
	if failure, ok := errors.AsType[*types.Err](err); ok {
		at = position(p.source.GetStartLocation(failure.NodeID()))
	}
	text := err.Error()
	switch key, absent := strings.CutPrefix(text, "no such key: "); {
	case absent && slices.Contains(p.fields, key):
		return fmt.Errorf("%w: no such key: %s%s", ErrAbsent, key, at)
	case absent, strings.HasPrefix(text, "index out of bounds"):
		return fmt.Errorf("%w%s", ErrAbsent, at)
	}
	for _, cause := range causes {
		if strings.Contains(text, cause) {
			return fmt.Errorf("fails: %s%s", cause, at)
		}
	}
	return errors.New("fails: a function refuses its argument" + at)
}

func firstOf(issues *cel.Issues) error {
	first := issues.Errors()[0]
	return errors.New(strings.TrimSuffix(first.Message, " (in container '')") + position(first.Location))
}

func position(at common.Location) string {
	if at.Line() < 1 {
		return ""
	}
	return fmt.Sprintf(" (line %d, column %d)", at.Line(), at.Column()+1)
}
