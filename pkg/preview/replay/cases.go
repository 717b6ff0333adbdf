package replay

import (
	"bufio"
	"cmp"
	"compress/gzip"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"iter"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/putless/putless/pkg/drift"
	"github.com/putless/putless/pkg/internal/jsonutil"
)

// maxInputBytes bounds what a small gzip file can unpack to.
const maxInputBytes = 256 << 20

// Case is one line of a case file.
type Case struct {
	// Where is the file and the line.
	Where string
	Name  string
	// Type is "" if neither the case nor its bodies tell it.
	Type, APIVersion string
	Bodies

	// Expect and Kind are labels, and may be "". No decision may depend on them.
	Expect drift.Action
	Kind   string
}

// Read yields the cases in JSON Lines, plain or gzip. It ends after an error, which starts with the name.
func Read(name string, input io.Reader) iter.Seq2[Case, error] {
	return func(yield func(Case, error) bool) {
		data, err := unpack(input)
		if err != nil {
			yield(Case{}, fmt.Errorf("%s: %w", name, err))
			return
		}
		found := false
		for value, err := range jsonutil.Values(data) {
			c := Case{Where: fmt.Sprintf("%s: line %d", name, value.Line)}
			if err != nil {
				err = fmt.Errorf("%s: %w", name, err)
			} else if err = c.parse(value.Text); err != nil {
				err = fmt.Errorf("%s: %w", c.Where, err)
			}
			if found = true; !yield(c, err) || err != nil {
				return
			}
		}
		if !found {
			yield(Case{}, fmt.Errorf("%s: there is no case in it", name))
		}
	}
}

func unpack(input io.Reader) ([]byte, error) {
	buffered := bufio.NewReader(input)
	input = buffered
	if magic, _ := buffered.Peek(2); string(magic) == "\x1f\x8b" {
		unzipped, err := gzip.NewReader(buffered)
		if err != nil {
			return nil, fmt.Errorf("the gzip data is damaged: %w", err)
		}
		input = unzipped
	}
	data, err := io.ReadAll(io.LimitReader(input, maxInputBytes+1))
	switch {
	case errors.Is(err, io.ErrUnexpectedEOF):
		return nil, errors.New("the gzip data is cut short")
	case len(data) > maxInputBytes:
		return nil, fmt.Errorf("it holds more than %d MiB: split it", maxInputBytes>>20)
	}
	return data, err
}

func (c *Case) parse(text jsontext.Value) error {
	var raw struct{ Name, ID, Type, APIVersion, Kind, Expect, Desired, Baseline, Observed json.RawMessage }
	if text.Kind() == '[' {
		return errors.New("cases must be one to a line, and not in an array: jq -c '.[]' converts it")
	}
	if text.Kind() != '{' || json.Unmarshal(text, &raw) != nil {
		return errors.New("a case must be a JSON object, one to a line")
	}
	var id, expect string
	err := cmp.Or(
		readText("name", raw.Name, &c.Name), readText("id", raw.ID, &id), readText("type", raw.Type, &c.Type),
		readText("apiVersion", raw.APIVersion, &c.APIVersion), readText("kind", raw.Kind, &c.Kind), readText("expect", raw.Expect, &expect),
		readBody("baseline", raw.Baseline, &c.Baseline), readBody("observed", raw.Observed, &c.Observed),
	)
	if c.Desired = []byte("{}"); raw.Desired != nil && string(raw.Desired) != "null" {
		err = cmp.Or(err, readBody("desired", raw.Desired, &c.Desired))
	}
	if err != nil {
		return err
	}
	switch c.Expect = drift.Action(strings.ToLower(strings.TrimSpace(expect))); c.Expect {
	case drift.Put, drift.Skip:
	case "", "either":
		c.Expect = ""
	default:
		return fmt.Errorf("expect is %.40q, and must be put, skip or null", expect)
	}
	c.Name = cmp.Or(c.Name, c.Where)
	c.Type = cmp.Or(c.Type, TypeOf(id, c.Baseline, c.Observed))
	return nil
}

func readText(name string, raw json.RawMessage, into *string) error {
	if raw != nil && json.Unmarshal(raw, into) != nil {
		return fmt.Errorf("%s must be text", name)
	}
	return nil
}

func readBody(name string, raw json.RawMessage, into *[]byte) error {
	if raw == nil {
		return fmt.Errorf("%s is missing", name)
	}
	if *into = raw; jsontext.Value(raw).Kind() != '{' {
		return fmt.Errorf("%s must be a JSON object", name)
	}
	return nil
}
