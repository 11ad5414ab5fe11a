// The hook lives for milliseconds. It need not watch for a change in its CPU quota, or name its memory for a debugger.
//go:debug updatemaxprocs=0
//go:debug decoratemappings=0

// Command loopguard is the hook that an agent host runs before each tool call.
package main

import (
	"os"

	_ "loopguard/internal/bigstack" // for a quicker start
	"loopguard/internal/cli"
)

func main() { os.Exit(cli.Main(os.Args[1:])) }
