package main

import (
	"archive/tar"
	"bytes"
	"crypto/x509"
	"debug/elf"
	"encoding/pem"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/mutate"
	"github.com/google/go-containerregistry/pkg/v1/tarball"
	"github.com/google/go-containerregistry/pkg/v1/validate"
)

// azureRoot signs for ARM and Entra ID.
const azureRoot = "DigiCert Global Root G2"

type file struct {
	mode    os.FileMode
	content []byte
}

// check reads the tarball back, as a runtime would.
func check(opts options) error {
	image, err := tarball.ImageFromPath(opts.out, nil)
	if err != nil {
		return err
	}
	if err := validate.Image(image); err != nil {
		return err
	}
	config, err := image.ConfigFile()
	if err != nil {
		return err
	}
	if config.Config.User != user || config.OS != "linux" || config.Architecture != opts.arch || len(config.Config.Entrypoint) != 1 {
		return fmt.Errorf("the image has the wrong configuration: %+v", config)
	}
	files, err := unpack(image)
	if err != nil {
		return err
	}
	program := files[strings.TrimPrefix(config.Config.Entrypoint[0], "/")]
	if program.mode&0o005 != 0o005 || files[rootsPath].mode&0o004 == 0 {
		return errors.New("the image's user cannot run its entrypoint, or cannot read its roots")
	}
	if err := errors.Join(checkStatic(program.content), checkRoots(files[rootsPath].content)); err != nil {
		return err
	}
	if runtime.GOOS != "linux" || runtime.GOARCH != opts.arch {
		fmt.Printf("The image's binary was not run: this machine is %s/%s.\n", runtime.GOOS, runtime.GOARCH)
		return nil
	}
	return checkRuns(program, opts.version)
}

func unpack(image v1.Image) (map[string]file, error) {
	stream := mutate.Extract(image)
	defer stream.Close()
	files := map[string]file{}
	for archive := tar.NewReader(stream); ; {
		header, err := archive.Next()
		if errors.Is(err, io.EOF) {
			return files, nil
		} else if err != nil {
			return nil, err
		}
		content, err := io.ReadAll(archive)
		if err != nil {
			return nil, err
		}
		files[header.Name] = file{header.FileInfo().Mode(), content}
	}
}

func checkStatic(program []byte) error {
	parsed, err := elf.NewFile(bytes.NewReader(program))
	if err != nil {
		return fmt.Errorf("the binary is not for Linux: %w", err)
	}
	if slices.ContainsFunc(parsed.Progs, func(p *elf.Prog) bool { return p.Type == elf.PT_INTERP }) {
		return errors.New("the binary needs a C library, and the image has none: build it with CGO_ENABLED=0")
	}
	return nil
}

func checkRoots(text []byte) error {
	for block, rest := pem.Decode(text); block != nil; block, rest = pem.Decode(rest) {
		if root, err := x509.ParseCertificate(block.Bytes); err == nil && root.Subject.CommonName == azureRoot {
			return nil
		}
	}
	return fmt.Errorf("the image's roots lack %s", azureRoot)
}

func checkRuns(program file, version string) (err error) {
	dir, err := os.MkdirTemp("", "mkimage-")
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(dir)) }()
	path := filepath.Join(dir, binaryPath)
	if err := os.WriteFile(path, program.content, program.mode); err != nil {
		return err
	}
	cmd := exec.Command(path, "version")
	cmd.Env = []string{}
	out, err := cmd.CombinedOutput()
	if err != nil {
		return fmt.Errorf("the image's binary does not run: %w\n%s", err, out)
	}
	if !strings.HasPrefix(string(out), "putless "+version+" ") {
		return fmt.Errorf("the image's binary says %q, and should be version %s", out, version)
	}
	fmt.Printf("The image's binary runs: %s", out)
	return nil
}
