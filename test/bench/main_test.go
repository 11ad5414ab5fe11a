//go:build bench

// Package bench measures whole processes against a baseline, interleaved in one
// run so that the machine's mood cancels out. It reports; it asserts no time.
package bench

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"os"
	"slices"
	"syscall"
	"testing"
	"time"

	"loopguard/test/kit"
)

func TestMain(m *testing.M) { os.Exit(kit.Main(m, "./test/bench/testdata/empty")) }

// subject is one command to time.
type subject struct {
	name   string
	target float64 // the highest acceptable ratio to the first subject; 0 for none
	w      *kit.World
	copies []string // of the program
	args   []string
	stdin  func() string
	run    func(*testing.T) time.Duration // in place of one start of the program
	base   *subject                       // the same command from the base commit, if there is one
	times  []time.Duration
	faults []int64
}

// once measures one run, from fork to exit. The payload waits in a pipe and the reply goes to one, as with a host.
func (s *subject) once(t *testing.T) {
	if s.run != nil {
		s.times, s.faults = append(s.times, s.run(t)), append(s.faults, 0)
		return
	}
	stdin, feed, err := os.Pipe()
	kit.Check(t, err)
	defer stdin.Close()
	_, err = feed.WriteString(s.w.Fill(s.stdin()))
	kit.Check(t, err)
	feed.Close()
	reply, stdout, err := os.Pipe()
	kit.Check(t, err)
	defer reply.Close()
	defer stdout.Close()
	attr := &syscall.ProcAttr{Dir: s.w.Dir, Env: s.w.Env, Files: []uintptr{stdin.Fd(), stdout.Fd(), stdout.Fd()}}
	argv := append([]string{s.copies[len(s.times)%len(s.copies)]}, s.args...)
	start := time.Now()
	pid, err := syscall.ForkExec(argv[0], argv, attr)
	kit.Check(t, err)
	var usage syscall.Rusage
	_, err = syscall.Wait4(pid, nil, 0, &usage)
	s.times = append(s.times, time.Since(start))
	s.faults = append(s.faults, usage.Minflt)
	kit.Check(t, err)
}

func median[T cmp.Ordered](values []T) T {
	return slices.Sorted(slices.Values(values))[len(values)/2]
}

func (s *subject) over(other *subject) float64 {
	return float64(median(s.times)) / float64(median(other.times))
}

// compare runs the subjects and their bases in shuffled turns. It prints each median
// over the first subject's, and over its base's.
func compare(t *testing.T, runs int, subjects []*subject) {
	all := slices.Clone(subjects)
	for _, s := range subjects {
		if s.base != nil {
			all = append(all, s.base)
		}
	}
	random := rand.New(rand.NewPCG(1, 1))
	for range runs {
		for _, i := range random.Perm(len(all)) {
			all[i].once(t)
		}
	}
	for _, s := range subjects {
		ratio := s.over(subjects[0])
		fmt.Printf("%-52s %8.2f ms %6.2fx%s\n", s.name, median(s.times).Seconds()*1000, ratio, against(ratio, s.target))
	}
	for _, s := range subjects {
		if s.base != nil {
			ratio := s.over(s.base)
			fmt.Printf("%-52s %6.3fx of %s's %.2f ms", s.name, ratio, *baseCommit, median(s.base.times).Seconds()*1000)
			if s.run == nil {
				fmt.Printf(", %d page faults to its %d%s", median(s.faults), median(s.base.faults), against(ratio, baseTarget))
			}
			fmt.Println()
		}
	}
}

func against(got, target float64) string {
	switch {
	case target == 0:
		return ""
	case got > target:
		return fmt.Sprintf("   MISSES the target of %g", target)
	}
	return fmt.Sprintf("   target %g", target)
}
