package validate_test

import (
	"errors"
	"testing"

	"github.com/putless/putless/pkg/kube/manifestfile"
	"github.com/putless/putless/pkg/preview/finding"
	"github.com/putless/putless/pkg/rules"
	"github.com/putless/putless/pkg/validate"
	"github.com/putless/putless/pkg/validate/schemas"
)

func must(tb testing.TB, err error) {
	tb.Helper()
	if err != nil {
		tb.Fatal(err)
	}
}

func open(tb testing.TB, location string) *schemas.Source {
	tb.Helper()
	source, err := schemas.Open(location, schemas.Options{CacheDir: tb.TempDir(), Download: true})
	must(tb, err)
	return source
}

func check(tb testing.TB, source *schemas.Source, text string) *finding.Report {
	tb.Helper()
	manifests, err := manifestfile.Parse("f.yaml", []byte(text))
	broken, _ := errors.AsType[manifestfile.Errors](err)
	report, err := validate.Read(manifests, "shop").Check(tb.Context(), source, rules.Builtin(), broken)
	must(tb, err)
	return report
}
