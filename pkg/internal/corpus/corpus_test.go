package corpus

import (
	"bytes"
	"compress/gzip"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"testing"
)

func TestRead(t *testing.T) {
	dir := t.TempDir()
	t.Setenv(variable, dir)
	var packed bytes.Buffer
	writer := gzip.NewWriter(&packed)
	_, err := writer.Write([]byte("1\n2\n"))
	err = errors.Join(err, writer.Close())
	for name, content := range map[string]string{"good.jsonl.gz": packed.String(), "empty.jsonl": "", "cut.jsonl": "1\n[", "plain.gz": "1"} {
		err = errors.Join(err, os.WriteFile(filepath.Join(dir, name), []byte(content), 0o600))
	}
	if err != nil {
		t.Fatal(err)
	}

	if got := Read[int](t, "good.jsonl.gz"); !slices.Equal(got, []int{1, 2}) {
		t.Errorf("got %v", got)
	}
	for _, name := range []string{"empty.jsonl", "cut.jsonl", "plain.gz"} {
		if _, err := readLines[int](Path(t, name)); err == nil {
			t.Errorf("%s: no error", name)
		}
	}
}
