package cli_test

import (
	"fmt"
	"log"
	"os"
	"path/filepath"

	"github.com/putless/putless/pkg/cli"
)

func ExampleMain() {
	dir, err := os.MkdirTemp("", "cases")
	if err != nil {
		log.Fatal(err)
	}
	cases := filepath.Join(dir, "cases.jsonl")
	err = os.WriteFile(cases, []byte(`{"name": "retagged", "type": "Microsoft.Resources/resourceGroups", `+
		`"baseline": {"tags": {"team": "a"}}, "observed": {"tags": {"team": "b"}}, "expect": "put"}`), 0o600)
	if err != nil {
		log.Fatal(err)
	}

	fmt.Println("exit code", cli.Main([]string{"rules", "test", cases, "--output", "json"}))
	if err := os.RemoveAll(dir); err != nil {
		log.Fatal(err)
	}
	// Output:
	// {"name":"retagged","action":"put","reason":"Drift","paths":["/tags/team"]}
	// exit code 0
}
