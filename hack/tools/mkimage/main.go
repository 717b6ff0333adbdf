// Command mkimage wraps a static putless binary in a container image, with no engine and no base image.
package main

import (
	"archive/tar"
	"bytes"
	"encoding/pem"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"

	"github.com/google/go-containerregistry/pkg/name"
	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/empty"
	"github.com/google/go-containerregistry/pkg/v1/mutate"
	"github.com/google/go-containerregistry/pkg/v1/tarball"
	"golang.org/x/crypto/x509roots/fallback/bundle"
)

const (
	binaryPath = "putless"
	rootsPath  = "etc/ssl/certs/ca-certificates.crt"
	// The kubelet can verify runAsNonRoot only for a numeric user.
	user = "65532:65532"
)

type options struct{ binary, arch, tag, version, out string }

func main() {
	var opts options
	flag.StringVar(&opts.binary, "binary", "", "the static Linux binary")
	flag.StringVar(&opts.arch, "arch", "amd64", "its GOARCH")
	flag.StringVar(&opts.version, "version", "", "the version stamped into it")
	flag.StringVar(&opts.tag, "tag", "putless:latest", "the image's name")
	flag.StringVar(&opts.out, "out", "putless.tar", "the tarball to write")
	flag.Parse()
	if err := run(opts); err != nil {
		fmt.Fprintln(os.Stderr, "mkimage:", err)
		os.Exit(1)
	}
}

func run(opts options) error {
	tag, err := name.NewTag(opts.tag)
	if err != nil {
		return fmt.Errorf("the image's name: %w", err)
	}
	image, err := assemble(opts)
	if err != nil {
		return err
	}
	if err := tarball.WriteToFile(opts.out, tag, image); err != nil {
		return err
	}
	if err := check(opts); err != nil {
		return errors.Join(err, os.Remove(opts.out))
	}
	fmt.Printf("Wrote %s, which holds %s for linux/%s.\n", opts.out, opts.tag, opts.arch)
	return nil
}

// assemble sets no timestamp, so that the same binary gives the same image.
func assemble(opts options) (v1.Image, error) {
	files, err := rootFS(opts.binary)
	if err != nil {
		return nil, err
	}
	open := func() (io.ReadCloser, error) { return io.NopCloser(bytes.NewReader(files)), nil }
	layer, err := tarball.LayerFromOpener(open, tarball.WithCompressedCaching)
	if err != nil {
		return nil, err
	}
	base, err := mutate.ConfigFile(empty.Image, &v1.ConfigFile{
		OS:           "linux",
		Architecture: opts.arch,
		RootFS:       v1.RootFS{Type: "layers"},
		Config: v1.Config{
			User:       user,
			Entrypoint: []string{"/" + binaryPath},
			Labels: map[string]string{
				"org.opencontainers.image.title":   "putless",
				"org.opencontainers.image.version": opts.version,
			},
		},
	})
	if err != nil {
		return nil, err
	}
	return mutate.AppendLayers(base, layer)
}

func rootFS(binary string) ([]byte, error) {
	program, err := os.ReadFile(binary)
	if err != nil {
		return nil, err
	}
	var files bytes.Buffer
	archive := tar.NewWriter(&files)
	for _, entry := range []struct {
		name    string
		mode    int64
		content []byte
	}{
		{"etc/", 0o755, nil},
		{"etc/ssl/", 0o755, nil},
		{"etc/ssl/certs/", 0o755, nil},
		{rootsPath, 0o644, roots()},
		{binaryPath, 0o755, program},
	} {
		// With no type given, a name that ends in a slash is a directory.
		if err := archive.WriteHeader(&tar.Header{Name: entry.name, Mode: entry.mode, Size: int64(len(entry.content))}); err != nil {
			return nil, err
		}
		if _, err := archive.Write(entry.content); err != nil {
			return nil, err
		}
	}
	if err := archive.Close(); err != nil {
		return nil, err
	}
	return files.Bytes(), nil
}

// roots returns Mozilla's roots, less those that it trusts only in part, which PEM cannot express.
func roots() []byte {
	var text []byte
	for root := range bundle.Roots() {
		if root.Constraint == nil {
			text = append(text, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: root.Certificate})...)
		}
	}
	return text
}
