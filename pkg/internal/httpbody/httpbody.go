// Package httpbody reads the body of a request or a response without using it up.
package httpbody

import (
	"bytes"
	"io"
)

// Hold reads a body of up to limit bytes, and leaves the stream to be read again from the start, errors and all.
// Of a longer or broken body it returns what it has read, with whole false. Holding a body a second time makes no second copy.
func Hold(stream *io.ReadCloser, length, limit int64) (body []byte, whole bool, err error) {
	if held, ok := (*stream).(*heldBody); ok {
		return held.body, true, nil
	}
	if length > limit {
		return nil, false, nil
	}
	source := *stream
	if body, err = readAll(io.LimitReader(source, limit+1), length); err == nil && int64(len(body)) <= limit {
		*stream = Replay(body, source)
		return body, true, nil
	}
	rest := io.Reader(source)
	if err != nil {
		rest = failingReader{err}
	}
	*stream = struct {
		io.Reader
		io.Closer
	}{io.MultiReader(bytes.NewReader(body), rest), source}
	return body, false, err
}

// Replay returns a stream of the body, which closes the source that it stands in for.
func Replay(body []byte, source io.Closer) io.ReadCloser {
	return &heldBody{bytes.NewReader(body), source, body}
}

type heldBody struct {
	io.Reader
	io.Closer
	body []byte
}

// readAll allocates once if the length is known.
func readAll(stream io.Reader, length int64) ([]byte, error) {
	if length <= 0 {
		return io.ReadAll(stream)
	}
	body := bytes.NewBuffer(make([]byte, 0, length+bytes.MinRead))
	_, err := body.ReadFrom(stream)
	return body.Bytes(), err
}

type failingReader struct{ err error }

func (r failingReader) Read([]byte) (int, error) { return 0, r.err }
