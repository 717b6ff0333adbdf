// Command putless reconciles Azure resources, and sends a PUT only when something changed.
package main

import (
	"os"

	"github.com/putless/putless/pkg/cli"
)

func main() {
	os.Exit(cli.Main(os.Args[1:]))
}
