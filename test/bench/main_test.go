//go:build bench

// Package bench measures whole processes against a baseline, interleaved in one
// run so that the machine's mood cancels out. It reports; it asserts no time.
package bench

import (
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
	argv   []string
	stdin  func() string
	times  []time.Duration
}

// once times one run, from fork to exit. The payload waits in a pipe and the reply goes to one, as with a host.
func (s *subject) once(t *testing.T) time.Duration {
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
	start := time.Now()
	pid, err := syscall.ForkExec(s.argv[0], s.argv, attr)
	kit.Check(t, err)
	_, err = syscall.Wait4(pid, nil, 0, nil)
	kit.Check(t, err)
	return time.Since(start)
}

func median(times []time.Duration) time.Duration {
	return slices.Sorted(slices.Values(times))[len(times)/2]
}

// compare runs the subjects in shuffled turns and prints each median over the first one's.
func compare(t *testing.T, runs int, subjects []*subject) {
	random := rand.New(rand.NewPCG(1, 1))
	for range runs {
		for _, i := range random.Perm(len(subjects)) {
			subjects[i].times = append(subjects[i].times, subjects[i].once(t))
		}
	}
	for _, s := range subjects {
		ratio := float64(median(s.times)) / float64(median(subjects[0].times))
		fmt.Printf("%-52s %8.2f ms %6.2fx%s\n", s.name, median(s.times).Seconds()*1000, ratio, against(ratio, s.target))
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
