package rulegen

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/putless/putless/pkg/internal/textutil"
)

// readJSONFiles passes each JSON file below dir to add, as UTF-8 and in order of name.
func readJSONFiles(dir fs.FS, add func(name string, text []byte) error) error {
	return fs.WalkDir(dir, ".", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case entry.IsDir() && name != "." && (entry.Name() == "examples" || strings.HasPrefix(entry.Name(), ".")):
			return fs.SkipDir
		case entry.IsDir() || !strings.EqualFold(path.Ext(name), ".json"):
			return nil
		}
		data, err := fs.ReadFile(dir, name)
		if err != nil {
			return err
		}
		text, err := textutil.Decode(data)
		if err == nil {
			err = add(name, text)
		}
		if err != nil {
			return fmt.Errorf("%s: %w", name, err)
		}
		return nil
	})
}

// Published files have both faults.
var lenient = json.JoinOptions(jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))

// decode words its errors for someone who knows the format, but not our structs.
func decode[T any](text []byte, into *T, format string) error {
	err := json.Unmarshal(text, into, lenient)
	if syntax, ok := errors.AsType[*jsontext.SyntacticError](err); ok {
		return fmt.Errorf("%w at byte %d: %w", errSyntax, syntax.ByteOffset, syntax.Err)
	}
	if semantic, ok := errors.AsType[*json.SemanticError](err); ok {
		return fmt.Errorf("not %s: %s has the wrong type", format, cmp.Or(semantic.JSONPointer, "the document"))
	}
	return err
}

var errSyntax = errors.New("not valid JSON")
