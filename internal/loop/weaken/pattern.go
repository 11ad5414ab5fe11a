package weaken

import (
	"regexp"
	"sync"
)

// Compiling this package's patterns takes as long as all the rest of run_loop's start, and each step starts a
// run_loop as its keeper. So re leaves a pattern empty, and each exported function first calls compile.

var uncompiled = map[*regexp.Regexp]string{}

func re(pattern string) *regexp.Regexp {
	empty := new(regexp.Regexp)
	uncompiled[empty] = "(?m)" + pattern
	return empty
}

var compile = sync.OnceFunc(func() {
	for empty, pattern := range uncompiled {
		*empty = *regexp.MustCompile(pattern)
	}
})
