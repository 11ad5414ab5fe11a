// Package lazy puts off work that a program would otherwise do each time that it starts. Each step of a run starts a
// run_loop as its keeper, and compiling every package's regular expressions would take half of that keeper's time.
package lazy

import (
	"regexp"
	"sync"
)

// Pattern gives a regular expression, which is compiled when it is first used.
type Pattern = func() *regexp.Regexp

// Regexp is regexp.MustCompile for a package-level variable.
func Regexp(expression string) Pattern {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(expression) })
}
