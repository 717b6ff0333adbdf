package textutil

import (
	"bytes"
	"strings"
	"testing"
)

func FuzzAppendLower(f *testing.F) {
	for b := range 256 {
		f.Add(strings.Repeat("Z", b%17) + string([]byte{byte(b)}) + "Az@[")
	}
	f.Add("")
	f.Add("/subscriptions/ÄÖÜ/\u212a/İ/Rest")
	f.Fuzz(func(t *testing.T, text string) {
		if got, want := AppendLower([]byte("Kept"), text), "Kept"+strings.ToLower(text); string(got) != want {
			t.Errorf("the string %q became %q, want %q", text, got, want)
		}
		if got, want := AppendLower(nil, []byte(text)), bytes.ToLower([]byte(text)); !bytes.Equal(got, want) {
			t.Errorf("the bytes %q became %q, want %q", text, got, want)
		}
	})
}
