// Package corpus gives tests the recorded ARM traffic and schemas in the
// directory that PUTLESS_CORPUS names. They are not part of the repository.
package corpus

import (
	"compress/gzip"
	"encoding/json"
	"errors"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

const variable = "PUTLESS_CORPUS"

// Exchange is a recorded request and its response.
type Exchange struct {
	Method  string          `json:"method"`
	URL     string          `json:"url"`
	Request json.RawMessage `json:"request"`
	Status  int             `json:"status"`
	// Headers are those of the response, with names in lower case.
	Headers map[string]string `json:"headers"`
	Body    string            `json:"body"`
}

// Operation is a recorded PUT, and the polls and reads that followed it.
type Operation struct {
	Name      string     `json:"name"`
	Exchanges []Exchange `json:"exchanges"`
}

// Path returns the path of a file of the corpus. It skips the test if
// PUTLESS_CORPUS is unset, and fails it if the file is not there.
func Path(tb testing.TB, name string) string {
	tb.Helper()
	dir := os.Getenv(variable)
	if dir == "" {
		tb.Skipf("skipped: set %s to the directory that holds %s", variable, name)
	}
	path := filepath.Join(dir, name)
	if _, err := os.Stat(path); err != nil {
		tb.Fatalf("%s is set, but: %v", variable, err)
	}
	return path
}

// Read decodes a JSON Lines file, such as "cases.jsonl.gz". It skips as Path
// does, and fails the test if the file holds nothing.
func Read[T any](tb testing.TB, name string) []T {
	tb.Helper()
	records, err := readLines[T](Path(tb, name))
	if err != nil {
		tb.Fatalf("reading %s after %d records: %v", name, len(records), err)
	}
	return records
}

func readLines[T any](path string) ([]T, error) {
	file, err := os.Open(filepath.Clean(path))
	if err != nil {
		return nil, err
	}
	defer func() { _ = file.Close() }()

	var lines io.Reader = file
	if strings.HasSuffix(path, ".gz") {
		if lines, err = gzip.NewReader(file); err != nil {
			return nil, err
		}
	}
	var records []T
	for decoder := json.NewDecoder(lines); ; {
		var record T
		err := decoder.Decode(&record)
		if errors.Is(err, io.EOF) && len(records) > 0 {
			return records, nil
		}
		if err != nil {
			return records, err
		}
		records = append(records, record)
	}
}
