// Command loopguard is the hook that an agent host runs before each tool call.
package main

import (
	"os"

	"loopguard/internal/cli"
)

func main() { os.Exit(cli.Main(os.Args[1:])) }
