// Command reweave turns pages and documents into typed records.
package main

import (
	"os"

	"github.com/reweave/reweave/internal/cli"
)

func main() {
	paceCollector()
	os.Exit(cli.Main())
}
