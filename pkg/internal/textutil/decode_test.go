package textutil

import (
	"bytes"
	"testing"
	"unicode/utf8"
)

func TestDecode(t *testing.T) {
	for name, saved := range map[string]string{
		"clean":    "a: é\n",
		"mark":     "\xef\xbb\xbfa: é\n",
		"CRLF":     "a: é\r\n",
		"CR":       "a: é\r",
		"UTF-16LE": "\xff\xfea\x00:\x00 \x00\xe9\x00\r\x00\n\x00",
		"UTF-16BE": "\xfe\xff\x00a\x00:\x00 \x00\xe9\x00\n",
	} {
		if got, err := Decode([]byte(saved)); err != nil || string(got) != "a: é\n" {
			t.Errorf("%s: got %q, %v", name, got, err)
		}
	}
}

func TestDecodeNamesTheLineOfAnotherEncoding(t *testing.T) {
	for saved, line := range map[string]string{"a: 1\nb: caf\xe9\n": "line 2: ", "\ufeffa: 1\nb: caf\xe9\n": "line 2: ", "a\x00:\x00\n\x00": "line 1: "} {
		_, err := Decode([]byte(saved))
		if want := line + "not UTF-8 text, nor UTF-16 with a byte order mark: save the file as UTF-8"; err == nil || err.Error() != want {
			t.Errorf("%q: got %v, want %s", saved, err, want)
		}
	}
}

func FuzzDecode(f *testing.F) {
	f.Add([]byte("\xff\xfea\x00\r\x00\n\x00"))
	f.Fuzz(func(t *testing.T, data []byte) {
		if text, err := Decode(data); err == nil && (!utf8.Valid(text) || bytes.ContainsAny(text, "\r\x00")) {
			t.Errorf("%q came out as %q", data, text)
		}
	})
}
