//go:build unix

package child

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"os/signal"
	"runtime"
	"syscall"
	"time"

	"loopguard/internal/sys/proc"
)

// The keeper is this same binary, started under another name between Run and
// the job. It holds one end of a socket, the leash. A byte on the leash asks it
// to end the job; the leash closing means that Run's process was killed.
const (
	keeperName = "step-keeper"
	leashFD    = 3
	holdFD     = 4
	// orphanGrace is short because the marker already reads as stale: nothing guards the workspace.
	orphanGrace = 500 * time.Millisecond
	pollEvery   = 5 * time.Millisecond
)

// Keep does the keeper's work if this process was started as one. Every program
// that calls Run must call Keep first thing, and exit with the status if so.
func Keep() (status int, isKeeper bool) {
	if len(os.Args) < 4 || os.Args[0] != keeperName {
		return 0, false
	}
	grace, _ := time.ParseDuration(os.Args[1]) // Run wrote it
	return keep(grace, os.Args[2], os.Args[3:]), true
}

func keep(grace time.Duration, stamp string, argv []string) int {
	runtime.LockOSThread() // the parent-death signal is tied to the thread that forks
	syscall.CloseOnExec(leashFD)
	syscall.CloseOnExec(holdFD)
	leash := os.NewFile(leashFD, "leash")
	signals := make(chan os.Signal, 1)
	signal.Notify(signals, syscall.SIGINT, syscall.SIGTERM, syscall.SIGHUP)

	cmd := exec.Command(argv[0], argv[1:]...)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = os.Stdin, os.Stdout, os.Stderr
	cmd.SysProcAttr = adopt()
	if err := cmd.Start(); err != nil {
		fmt.Fprintln(os.Stderr, err)
		return 127
	}
	fmt.Fprintln(leash, cmd.Process.Pid)
	f := family{leader: cmd.Process.Pid, exited: make(chan struct{}), reaped: make(chan struct{})}
	go f.reap()
	asked, orphaned := watch(leash)
	select {
	case <-f.exited:
	case <-asked:
	case <-signals:
	case <-orphaned:
	}
	f.end(grace, orphaned)
	<-f.exited
	select {
	case <-orphaned:
		_ = os.Chtimes(stamp, time.Time{}, time.Now()) // there may be no such file
	default:
	}
	return exitCode(f.status)
}

func watch(leash *os.File) (asked, orphaned chan struct{}) {
	asked, orphaned = make(chan struct{}, 1), make(chan struct{})
	go func() {
		defer close(orphaned)
		for one := make([]byte, 1); ; asked <- struct{}{} {
			if _, err := leash.Read(one); err != nil {
				return
			}
		}
	}()
	return asked, orphaned
}

// family is the job's process group and, where the system lets us adopt them, those that left it.
type family struct {
	leader         int
	status         syscall.WaitStatus
	exited, reaped chan struct{}
}

func (f *family) reap() {
	defer close(f.reaped)
	for {
		var status syscall.WaitStatus
		pid, err := syscall.Wait4(-1, &status, 0, nil)
		if pid == f.leader {
			f.status = status
			close(f.exited)
		} else if err != nil && !errors.Is(err, syscall.EINTR) {
			return
		}
	}
}

func (f *family) end(grace time.Duration, orphaned <-chan struct{}) {
	if f.goneWithin(pollEvery) {
		return
	}
	f.signal(syscall.SIGTERM)
	f.signal(syscall.SIGCONT) // a stopped process acts on TERM only once it runs
	for start := time.Now(); time.Since(start) < grace; {
		select {
		case <-orphaned:
			grace, orphaned = min(grace, time.Since(start)+orphanGrace), nil
		default:
		}
		if f.goneWithin(pollEvery) {
			return
		}
	}
	// Again and again, because a process can fork between the listing and the signal.
	for range 100 {
		f.signal(syscall.SIGKILL)
		if f.goneWithin(2 * pollEvery) {
			return
		}
	}
}

func (f *family) goneWithin(wait time.Duration) bool {
	timeout := time.After(wait)
	select {
	case <-f.reaped:
		if syscall.Kill(-f.leader, 0) != nil {
			return true
		}
		<-timeout
	case <-timeout:
		select {
		case <-f.exited: // what is left may be only bystanders
			return syscall.Kill(-f.leader, 0) != nil && len(proc.Descendants(os.Getpid(), Bystander)) == 0
		default:
		}
	}
	return false
}

// signal ignores errors, each of which means that the process is gone or is not ours to end.
func (f *family) signal(sig syscall.Signal) {
	others := proc.Descendants(os.Getpid(), Bystander)
	_ = syscall.Kill(-f.leader, sig)
	for _, p := range others {
		if p.Group != f.leader {
			_ = syscall.Kill(p.PID, sig)
		}
	}
}
