package cli

import (
	"crypto/x509"
	"fmt"
	"os"
	"runtime"
	"strings"
	"sync"
)

// honourCertFile makes SSL_CERT_FILE the trusted roots on the systems where Go ignores it.
var honourCertFile = sync.OnceValue(func() error {
	file := os.Getenv("SSL_CERT_FILE")
	if file == "" || runtime.GOOS != "darwin" && runtime.GOOS != "windows" {
		return nil
	}
	text, err := os.ReadFile(file)
	if err != nil {
		return fmt.Errorf("SSL_CERT_FILE: %w", err)
	}
	roots := x509.NewCertPool()
	if !roots.AppendCertsFromPEM(text) {
		return fmt.Errorf("SSL_CERT_FILE: %s holds no PEM certificate", file)
	}
	// Without this setting, fallback roots lose to the system's.
	if err := os.Setenv("GODEBUG", strings.TrimPrefix(os.Getenv("GODEBUG")+",x509usefallbackroots=1", ",")); err != nil {
		return err
	}
	x509.SetFallbackRoots(roots)
	return nil
})
