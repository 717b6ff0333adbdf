package intercept

import (
	"bytes"
	"context"

	"github.com/putless/putless/pkg/drift"
)

// A parsed body takes many times the memory of its text. These bound that memory, as parsedSize estimates it.
const (
	// parseBudget is shared by all calls. One that needs more parses alone.
	parseBudget = 24 << 20
	// maxParsedSize is the most for one body. A PUT whose request or resource would take more is forwarded unchecked.
	maxParsedSize = 32 << 20
	// smallParsedSize is the most that a call may parse out of turn, and keep while it waits for ARM.
	smallParsedSize = 32 << 10
)

// parsedSize estimates the memory that JSON takes as maps, slices and strings.
func parsedSize(body []byte) int64 {
	const perObject, perArray, perValue = 340, 50, 40
	count := func(delimiter byte) int { return bytes.Count(body, []byte{delimiter}) }
	return int64(2*len(body) + perObject*count('{') + perArray*count('[') + perValue*count(','))
}

// parsing runs work once the budget has room to parse the bodies. The work must do no I/O, so that the wait is short.
func (i *Interceptor) parsing(work func(), bodies ...[]byte) {
	var size int64
	for _, body := range bodies {
		size += parsedSize(body)
	}
	if size > smallParsedSize {
		size = min(size, parseBudget)
		_ = i.parsers.Acquire(context.Background(), size) // It fails only when its context ends.
		defer i.parsers.Release(size)
	}
	work()
}

// withRequest runs work that holds the PUT's request against a body.
func (c *check) withRequest(body []byte, work func(*drift.Request)) {
	// An unparsed request is parsed on first use. Using a copy lets the result go when the work is done.
	c.parsing(func() { work(new(*c.request)) }, c.Body, body)
}
