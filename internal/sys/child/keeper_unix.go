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

// The keeper is this same binary, started under another name between Run and the job. It outlives a killed caller, and
// so can still end the job. It shares a control socket with Run. A byte on the socket asks the keeper to end the job,
// and the socket closing means that Run's process was killed.
const (
	keeperName = "step-keeper"
	controlFD  = 3
	holdFD     = 4
	// orphanGrace replaces the grace once Run's process has been killed. It is short because the loop's marker is then
	// stale, and nothing guards the workspace.
	orphanGrace = 500 * time.Millisecond
	pollEvery   = 5 * time.Millisecond
)

// Keep does the keeper's work if this process was started as a keeper. Every program that calls Run must call Keep
// first, and exit with the status if isKeeper is true.
func Keep() (status int, isKeeper bool) {
	if len(os.Args) < 4 || os.Args[0] != keeperName {
		return 0, false
	}
	grace, _ := time.ParseDuration(os.Args[1]) // Run wrote it
	return keep(grace, os.Args[2], os.Args[3:]), true
}

// keep starts the job, waits until it exits or has to be ended, and then ends all that it started.
func keep(grace time.Duration, stamp string, argv []string) int {
	runtime.LockOSThread() // the parent-death signal is tied to the thread that forks
	syscall.CloseOnExec(controlFD)
	syscall.CloseOnExec(holdFD)
	control := os.NewFile(controlFD, "control")
	signals := make(chan os.Signal, 1)
	signal.Notify(signals, syscall.SIGINT, syscall.SIGTERM, syscall.SIGHUP)

	cmd := exec.Command(argv[0], argv[1:]...)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = os.Stdin, os.Stdout, os.Stderr
	cmd.SysProcAttr = adoptOrphans()
	if err := cmd.Start(); err != nil {
		fmt.Fprintln(os.Stderr, err)
		return 127
	}
	fmt.Fprintln(control, cmd.Process.Pid) // for endAbandoned, in case the keeper is killed
	tree := processTree{leader: cmd.Process.Pid, exited: make(chan struct{}), reaped: make(chan struct{})}
	go tree.reap()
	asked, orphaned := watch(control)
	select {
	case <-tree.exited:
	case <-asked:
	case <-signals:
	case <-orphaned:
	}
	tree.end(grace, orphaned)
	<-tree.exited
	select {
	case <-orphaned:
		_ = os.Chtimes(stamp, time.Time{}, time.Now()) // there may be no such file
	default:
	}
	return exitCode(tree.status)
}

// watch reads the control socket. asked gets a value when Run asks for the job's end, and orphaned is closed when Run's
// process is gone.
func watch(control *os.File) (asked, orphaned chan struct{}) {
	asked, orphaned = make(chan struct{}, 1), make(chan struct{})
	go func() {
		defer close(orphaned)
		for one := make([]byte, 1); ; asked <- struct{}{} {
			if _, err := control.Read(one); err != nil {
				return
			}
		}
	}()
	return asked, orphaned
}

// processTree is the job's process group and, where the system lets the keeper adopt them, the processes that have left
// the group.
type processTree struct {
	leader         int
	status         syscall.WaitStatus
	exited, reaped chan struct{} // closed when the leader has ended, and when no child is left
}

// reap collects every child that ends, adopted ones included, and keeps the leader's status.
func (tree *processTree) reap() {
	defer close(tree.reaped)
	for {
		var status syscall.WaitStatus
		pid, err := syscall.Wait4(-1, &status, 0, nil)
		if pid == tree.leader {
			tree.status = status
			close(tree.exited)
		} else if err != nil && !errors.Is(err, syscall.EINTR) {
			return
		}
	}
}

// end sends TERM to whatever is still running, and KILL once the grace has passed.
func (tree *processTree) end(grace time.Duration, orphaned <-chan struct{}) {
	if tree.goneWithin(pollEvery) {
		return
	}
	tree.signal(syscall.SIGTERM)
	tree.signal(syscall.SIGCONT) // a stopped process acts on TERM only once it runs
	for start := time.Now(); time.Since(start) < grace; {
		select {
		case <-orphaned:
			grace, orphaned = min(grace, time.Since(start)+orphanGrace), nil
		default:
		}
		if tree.goneWithin(pollEvery) {
			return
		}
	}
	// KILL is sent repeatedly, because a process can fork between the listing and the signal.
	for range 100 {
		tree.signal(syscall.SIGKILL)
		if tree.goneWithin(2 * pollEvery) {
			return
		}
	}
}

// goneWithin waits for at most wait, and reports whether all the job's processes, other than bystanders, have ended.
func (tree *processTree) goneWithin(wait time.Duration) bool {
	timeout := time.After(wait)
	select {
	case <-tree.reaped:
		if syscall.Kill(-tree.leader, 0) != nil {
			return true
		}
		<-timeout
	case <-timeout:
		select {
		case <-tree.exited: // what is left may be only bystanders
			return syscall.Kill(-tree.leader, 0) != nil && len(proc.Descendants(os.Getpid(), Bystander)) == 0
		default:
		}
	}
	return false
}

// signal sends sig to all the job's processes. It ignores errors, which mean that a process is gone or belongs to
// another user.
func (tree *processTree) signal(sig syscall.Signal) {
	others := proc.Descendants(os.Getpid(), Bystander)
	_ = syscall.Kill(-tree.leader, sig)
	for _, p := range others {
		if p.Group != tree.leader {
			_ = syscall.Kill(p.PID, sig)
		}
	}
}
