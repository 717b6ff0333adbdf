package schemas

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"net/http"
	"net/url"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/putless/putless/pkg/rules/knowntypes"
)

// DefaultURL is the commit of Azure/bicep-types-az that the built-in list of types was made from.
const DefaultURL = "https://raw.githubusercontent.com/Azure/bicep-types-az/1f896de2db966ad91e8f7d7d981e11d32e4f5d8d/generated"

const (
	// maxFileBytes is many times the largest file that Azure has.
	maxFileBytes = 64 << 20
	fetchTimeout = 2 * time.Minute
)

// Options say how the files of a URL are come by.
type Options struct {
	// CacheDir holds a copy of each file that has been downloaded. The default is putless/schemas in the user's cache.
	CacheDir string
	// Download allows requests. Without it, only the cache is read.
	Download bool
}

// Open takes a directory or a URL. Either is the root of a copy of Azure/bicep-types-az, or its folder generated.
func Open(location string, opts Options) (*Source, error) {
	if !strings.Contains(location, "://") {
		return openDirectory(location)
	}
	base, err := url.Parse(location)
	if err != nil || base.Scheme != "http" && base.Scheme != "https" || base.Host == "" {
		return nil, errors.New("it must be a directory, or a URL that starts with https:// or http://")
	}
	m := mirror{base: base, download: opts.Download, cache: opts.CacheDir}
	if m.cache == "" {
		userCache, err := os.UserCacheDir()
		if err != nil {
			return nil, fmt.Errorf("there is no place to keep the schemas, so pass --cache-dir: %w", err)
		}
		m.cache = filepath.Join(userCache, "putless", "schemas")
	}
	m.cache = filepath.Join(m.cache, fmt.Sprintf("%.8x", sha256.Sum256([]byte(m.String()))))
	return &Source{store: m}, nil
}

type directory string

func openDirectory(dir string) (*Source, error) {
	if info, err := os.Stat(dir); err != nil {
		return nil, err
	} else if !info.IsDir() {
		return nil, fmt.Errorf("%s is not a directory; unpack an archive first", dir)
	}
	if info, err := os.Stat(filepath.Join(dir, "generated")); err == nil && info.IsDir() {
		dir = filepath.Join(dir, "generated")
	}
	return &Source{store: directory(dir)}, nil
}

func (d directory) String() string { return string(d) }

func (d directory) folders(release string, listed []string) []string {
	present, _ := fs.Glob(os.DirFS(string(d)), "*/"+release) // The CRD allows no character of a pattern in a type or an api-version.
	return withOthers(present, listed)
}

func withOthers(first, others []string) []string {
	return append(first, slices.DeleteFunc(slices.Clone(others), func(other string) bool { return slices.Contains(first, other) })...)
}

func (d directory) read(_ context.Context, name string, parse func([]byte) error) error {
	file, err := os.Open(filepath.Join(string(d), filepath.FromSlash(name)))
	if err != nil {
		return fmt.Errorf("cannot be read: %w", err)
	}
	defer func() { _ = file.Close() }() // It is only read.
	text, err := readAll(file)
	if err != nil {
		return fmt.Errorf("cannot be read: %w", err)
	}
	return parse(text)
}

func readAll(r io.Reader) ([]byte, error) {
	text, err := io.ReadAll(io.LimitReader(r, maxFileBytes+1))
	if len(text) > maxFileBytes {
		return nil, fmt.Errorf("it is larger than %d MiB", maxFileBytes>>20)
	}
	return text, err
}

// mirror is a URL, with the files that have been downloaded from it.
type mirror struct {
	base     *url.URL
	cache    string
	download bool
}

// String leaves out the user and the query, which may hold a credential.
func (m mirror) String() string {
	return (&url.URL{Scheme: m.base.Scheme, Host: m.base.Host, Path: strings.TrimSuffix(m.base.Path, "/")}).String()
}

// folders has to guess for a release that is not listed, since a URL cannot be searched.
func (m mirror) folders(release string, listed []string) []string {
	if len(listed) == 0 && m.download && m.String() != DefaultURL {
		provider, version := path.Split(release)
		services := slices.Sorted(maps.Keys(knowntypes.SchemaFolders(path.Clean(provider))))
		for _, folder := range withOthers(services, []string{path.Join(provider[strings.LastIndex(provider, ".")+1:], provider)}) {
			listed = append(listed, folder+"/"+version)
		}
	}
	return directory(m.cache).folders(release, listed)
}

func (m mirror) read(ctx context.Context, name string, parse func([]byte) error) error {
	err := directory(m.cache).read(ctx, name, parse)
	switch {
	case err == nil:
		return nil
	case !m.download && errors.Is(err, fs.ErrNotExist):
		return errors.New("has not been downloaded: run putless validate first")
	case !m.download:
		return err
	}
	text, err := m.fetch(ctx, name)
	if errors.Is(err, fs.ErrNotExist) && path.Base(m.base.Path) != "generated" {
		text, err = m.fetch(ctx, "generated/"+name)
	}
	if err != nil {
		return fmt.Errorf("cannot be fetched from %s: %w", m, err)
	}
	if err := parse(text); err != nil {
		return err
	}
	_ = m.keep(name, text) // A cache that cannot be written costs only another download.
	return nil
}

func (m mirror) fetch(ctx context.Context, name string) ([]byte, error) {
	ctx, cancel := context.WithTimeout(ctx, fetchTimeout)
	defer cancel()
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, m.base.JoinPath(name).String(), http.NoBody)
	if err != nil {
		return nil, err
	}
	response, err := http.DefaultClient.Do(request)
	if failed, ok := errors.AsType[*url.Error](err); ok {
		return nil, failed.Err // The rest quotes the URL.
	} else if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	switch response.StatusCode {
	case http.StatusOK:
		return readAll(response.Body)
	case http.StatusNotFound:
		return nil, fs.ErrNotExist
	}
	return nil, fmt.Errorf("the answer is HTTP %d", response.StatusCode)
}

// keep renames the file into place, so that another process never reads half of it.
func (m mirror) keep(name string, text []byte) error {
	target := filepath.Join(m.cache, filepath.FromSlash(name))
	if err := os.MkdirAll(filepath.Dir(target), 0o750); err != nil {
		return err
	}
	partial, err := os.CreateTemp(filepath.Dir(target), "partial-")
	if err != nil {
		return err
	}
	defer func() { _ = os.Remove(partial.Name()) }() // It is gone once it has been renamed.
	_, err = partial.Write(text)
	if err = errors.Join(err, partial.Close()); err != nil {
		return err
	}
	return os.Rename(partial.Name(), target)
}
