package secret

import (
	"strings"
	"testing"
)

func TestEveryShapeOfCredentialIsFound(t *testing.T) {
	for text, want := range map[string]bool{
		"Endpoint=sb://x/;SharedAccessKey=abc": true,
		"Password = abc":                       true,
		`{"token": "abc"}`:                     true,
		"https://x/y?sv=1&sig=abc":             true,
		"postgres://admin:abc@x/db":            true,
		"-----BEGIN RSA PRIVATE KEY-----":      true,
		"the key of the password":              false,
		"https://x:443/y?size=1":               false,
		"admin@example.com":                    false,
		"-----BEGIN CERTIFICATE-----":          false,
	} {
		if got := HasCredential(text); got != want {
			t.Errorf("HasCredential(%q) = %v", text, got)
		}
	}
}

func BenchmarkHasCredential(b *testing.B) {
	long := strings.Repeat("x", 1_500_000)
	for name, text := range map[string]string{"plain": long, "with a mark": long + "="} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				HasCredential(text)
			}
		})
	}
}
