package rules

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/putless/putless/pkg/internal/filewatch"
)

func TestWatchFollowsAMountedConfigMap(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		check := func(err error) {
			t.Helper()
			if err != nil {
				t.Fatal(err)
			}
		}
		dir := t.TempDir()
		mount := func(rule string) {
			version := t.TempDir()
			check(os.WriteFile(filepath.Join(version, "mine.yaml"), []byte("type: A.b/c\n"+rule), 0o600))
			check(os.Symlink(version, filepath.Join(dir, "..next")))
			check(os.Rename(filepath.Join(dir, "..next"), filepath.Join(dir, "..data")))
		}
		mount("ignore: [/first]")
		check(os.Symlink("..data/mine.yaml", filepath.Join(dir, "mine.yaml")))
		catalog, err := Load(dir)
		check(err)
		reports := make(chan error, 100)
		go catalog.Watch(t.Context(), func(err error) { reports <- err })
		time.Sleep(filewatch.Interval / 2)

		expect := func(ignored string, count int, report string) {
			t.Helper()
			time.Sleep(10 * filewatch.Interval)
			if set := catalog.For("A.b/c", ""); !ignores(set, ignored) || len(reports) != count {
				t.Fatalf("want /%s ignored and %d reports, got %d", ignored, count, len(reports))
			}
			for range count {
				if got := fmt.Sprint(<-reports); !strings.Contains(got, report) {
					t.Fatalf("got the report %s, want %s", got, report)
				}
			}
		}
		expect("first", 0, "")

		mount("") // as if half written
		time.Sleep(filewatch.Interval)
		mount("ignore: [/first]")
		expect("first", 0, "")

		mount("ignore: [/second]")
		expect("second", 1, "<nil>")
		if ignores(catalog.For("A.b/c", ""), "first") {
			t.Error("the old rule is still in force")
		}

		mount("ignore: [third]")
		expect("second", 1, `mine.yaml: line 2: path "third"`)
		check(os.Remove(filepath.Join(dir, "..data")))
		expect("second", 1, "mine.yaml: no such file")
		mount("ignore: [/third]")
		expect("third", 1, "<nil>")
	})
}
