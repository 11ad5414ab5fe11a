// Command loopguard is the hook that an agent host runs before each tool call.
package main

import (
	"os"

	_ "loopguard/internal/bigstack" // for a quicker start
	"loopguard/internal/cli"
)

func main() { os.Exit(cli.Main(os.Args[1:])) }
