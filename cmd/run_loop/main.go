// Command run_loop gets a task done by a worker agent, and holds the marker that arms the delegation guard.
package main

import (
	"os"

	"loopguard/internal/loopcli"
)

func main() { os.Exit(loopcli.Main(os.Args[1:])) }
