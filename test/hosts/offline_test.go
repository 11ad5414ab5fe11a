//go:build hosts

package hosts

import (
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"runtime"
	"syscall"

	"golang.org/x/sys/unix"
)

// stageVariable tells the test binary how far it has come, since it starts itself twice.
const stageVariable = "LOOPGUARD_TEST_STAGE"

// nobody is who the tests appear to be: Claude Code refuses some modes to root, and this user has no home to find.
const nobody = 65534

// offline runs the tests, and so the model and every host, in a network namespace that holds only loopback.
func offline(tests func() int) (status int, err error) {
	switch os.Getenv(stageVariable) {
	case "":
		return restartInNamespace()
	case "namespace":
		if err := raiseLoopback(); err != nil {
			return 0, fmt.Errorf("raising loopback: %w", err)
		}
		return 0, restartWithoutCapabilities()
	}
	if err := checkNoWayOut(); err != nil {
		return 0, err
	}
	return tests(), nil
}

func restartInNamespace() (status int, err error) {
	runtime.LockOSThread() // Pdeathsig follows the thread
	cmd := exec.Command("/proc/self/exe", os.Args[1:]...)
	cmd.Stdout, cmd.Stderr = os.Stdout, os.Stderr
	// Codex treats /tmp specially: its sandbox may write there, and it keeps no helper programs there.
	cmd.Env = append(os.Environ(), stageVariable+"=namespace", "TMPDIR=/var/tmp")
	cmd.SysProcAttr = &syscall.SysProcAttr{
		Cloneflags:  syscall.CLONE_NEWUSER | syscall.CLONE_NEWNET,
		UidMappings: []syscall.SysProcIDMap{{ContainerID: nobody, HostID: os.Getuid(), Size: 1}},
		GidMappings: []syscall.SysProcIDMap{{ContainerID: nobody, HostID: os.Getgid(), Size: 1}},
		AmbientCaps: []uintptr{unix.CAP_NET_ADMIN},
		Pdeathsig:   syscall.SIGKILL,
	}
	if err := cmd.Start(); err != nil {
		return 0, fmt.Errorf("this machine must allow user namespaces: %w", err)
	}
	_ = cmd.Wait() // the status is the result
	return cmd.ProcessState.ExitCode(), nil
}

func raiseLoopback() error {
	socket, err := unix.Socket(unix.AF_INET, unix.SOCK_DGRAM|unix.SOCK_CLOEXEC, 0)
	if err != nil {
		return err
	}
	defer unix.Close(socket)
	loopback, err := unix.NewIfreq("lo")
	if err != nil {
		return err
	}
	loopback.SetUint16(unix.IFF_UP)
	return unix.IoctlIfreq(socket, unix.SIOCSIFFLAGS, loopback)
}

// restartWithoutCapabilities is for Codex's sandbox, which refuses to start with any.
// Capabilities belong to a thread, so only an exec takes them from the whole process.
func restartWithoutCapabilities() error {
	runtime.LockOSThread()
	err := errors.Join(unix.Prctl(unix.PR_CAP_AMBIENT, unix.PR_CAP_AMBIENT_CLEAR_ALL, 0, 0, 0), os.Setenv(stageVariable, "tests"))
	if err != nil {
		return err
	}
	return syscall.Exec("/proc/self/exe", os.Args, os.Environ())
}

func checkNoWayOut() error {
	interfaces, err := net.Interfaces()
	for _, link := range interfaces {
		if link.Flags&net.FlagUp != 0 && link.Flags&net.FlagLoopback == 0 {
			return fmt.Errorf("interface %s is up", link.Name)
		}
	}
	return err
}
