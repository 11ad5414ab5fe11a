//go:build unix

package proc

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"syscall"
	"testing"
	"time"

	"github.com/shirou/gopsutil/v3/process"
)

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// sleeper starts a child under a name that has the brackets and spaces that /proc does not quote.
func sleeper(t testing.TB, attr syscall.SysProcAttr) *exec.Cmd {
	shell, err := exec.LookPath("sh")
	check(t, err)
	link := filepath.Join(t.TempDir(), "a) Z (b")
	check(t, os.Symlink(shell, link))
	cmd := exec.Command(link, "-c", "echo; read line")
	cmd.Args[0] = "sh"
	cmd.SysProcAttr = &attr
	_, err = cmd.StdinPipe()
	check(t, err)
	ready, err := cmd.StdoutPipe()
	check(t, err)
	check(t, cmd.Start())
	t.Cleanup(func() {
		_ = cmd.Process.Kill()
		_ = cmd.Wait()
	})
	_, err = ready.Read(make([]byte, 1))
	check(t, err)
	return cmd
}

func zombie(t *testing.T) int {
	child := sleeper(t, syscall.SysProcAttr{}).Process
	check(t, child.Kill())
	for range 30_000 {
		if p, _ := readProcess(child.Pid); p.Zombie {
			return child.Pid
		}
		time.Sleep(time.Millisecond)
	}
	t.Fatal("the child did not become a zombie")
	return 0
}

func TestTheTableAgreesWithGopsutil(t *testing.T) {
	pids := map[string]int{
		"self":   os.Getpid(),
		"init":   1,
		"child":  sleeper(t, syscall.SysProcAttr{}).Process.Pid,
		"zombie": zombie(t),
	}
	all := table()
	for name, pid := range pids {
		t.Run(name, func(t *testing.T) {
			i := slices.IndexFunc(all, func(p Process) bool { return p.PID == pid })
			id, found := Find(pid)
			if i < 0 || !found {
				t.Fatalf("index in the table: %d; found alone: %v", i, found)
			}
			p := all[i]
			if id.UID != p.UID || id.Zombie != p.Zombie || !id.StartedAt(p.Started) {
				t.Errorf("the table has %+v, and Find %+v", p, id)
			}
			theirs := &process.Process{Pid: int32(pid)}
			parent, err := theirs.Ppid()
			check(t, err)
			uids, err := theirs.Uids()
			check(t, err)
			states, err := theirs.Status()
			check(t, err)
			if p.Parent != int(parent) || p.UID != int(uids[0]) || p.Zombie != slices.Contains(states, process.Zombie) {
				t.Errorf("the table has %+v, and gopsutil parent %d, users %v and states %v", p, parent, uids, states)
			}
		})
	}
}

// The clock is the reference here, since gopsutil's start times are wrong in some containers.
func TestAStartTimeAgreesWithTheClock(t *testing.T) {
	const slack = 100 * time.Millisecond
	before := time.Now().Add(-slack)
	id, _ := Find(sleeper(t, syscall.SysProcAttr{}).Process.Pid)
	if after := time.Now().Add(slack); id.Started.Before(before) || id.Started.After(after) {
		t.Errorf("it started at %v, which is not between %v and %v", id.Started, before, after)
	}
}

func TestNamesAgreeWithGopsutil(t *testing.T) {
	pid := sleeper(t, syscall.SysProcAttr{}).Process.Pid
	theirs := &process.Process{Pid: int32(pid)}
	name, err := theirs.Name()
	check(t, err)
	line, err := theirs.Cmdline()
	check(t, err)
	p, _ := readProcess(pid)
	if p.Name != name || commandLine(pid) != line {
		t.Errorf("the table has %q and %q, and gopsutil %q and %q", p.Name, commandLine(pid), name, line)
	}
}

func TestGroupsAndSessions(t *testing.T) {
	leader, _ := readProcess(sleeper(t, syscall.SysProcAttr{Setsid: true}).Process.Pid)
	if leader.PID == 0 || leader.Group != leader.PID || leader.Session != leader.PID {
		t.Errorf("a session's leader: %+v", leader)
	}
	job, _ := readProcess(sleeper(t, syscall.SysProcAttr{Setpgid: true}).Process.Pid)
	if job.Group != job.PID || job.Session == job.PID {
		t.Errorf("a group's leader: %+v", job)
	}
}

func TestAnotherUsersProcess(t *testing.T) {
	if os.Getuid() != 0 {
		t.Skip("only root can start one")
	}
	const nobody = 65534
	cmd := exec.Command("sleep", "600")
	cmd.SysProcAttr = &syscall.SysProcAttr{Credential: &syscall.Credential{Uid: nobody}}
	check(t, cmd.Start())
	id, _ := Find(cmd.Process.Pid)
	p, _ := readProcess(cmd.Process.Pid)
	check(t, cmd.Process.Kill())
	_ = cmd.Wait() // it was killed
	if id.UID != nobody || p.UID != nobody {
		t.Errorf("the owner is %d to Find, and %d in the table", id.UID, p.UID)
	}
}

func TestWhatIsNoProcessIsNotFound(t *testing.T) {
	ended := exec.Command("sh", "-c", ":")
	check(t, ended.Run())
	for _, pid := range []int{ended.Process.Pid, 0, -1, 1<<32 + os.Getpid()} {
		if id, found := Find(pid); found {
			t.Errorf("pid %d: found %+v", pid, id)
		}
	}
}

func TestHostProcIsIgnored(t *testing.T) {
	want, _ := Find(os.Getpid())
	other := t.TempDir()
	check(t, os.Mkdir(filepath.Join(other, strconv.Itoa(os.Getppid())), 0o755))
	t.Setenv("HOST_PROC", other)
	if got, found := Find(os.Getpid()); !found || got != want {
		t.Errorf("got %+v, want %+v", got, want)
	}
	if !slices.ContainsFunc(All(), func(p Described) bool { return p.PID == os.Getpid() }) {
		t.Error("this process is not listed")
	}
}

func TestStartedAt(t *testing.T) {
	id := Identity{Started: time.Unix(1000, 0)}
	for stored, want := range map[time.Duration]bool{
		-1200 * time.Millisecond: false,
		-990 * time.Millisecond:  true,
		990 * time.Millisecond:   true,
		1200 * time.Millisecond:  false,
	} {
		if got := id.StartedAt(id.Started.Add(stored)); got != want {
			t.Errorf("a time that is %v later: got %v", stored, got)
		}
	}
}

// BenchmarkList is the reason for the direct path. Both read the same fields, less those that gopsutil lacks.
func BenchmarkList(b *testing.B) {
	for range 200 {
		sleeper(b, syscall.SysProcAttr{})
	}
	b.Run("direct", func(b *testing.B) {
		for b.Loop() {
			All()
		}
	})
	b.Run("gopsutil", func(b *testing.B) {
		for b.Loop() {
			pids, err := process.Pids()
			check(b, err)
			for _, pid := range pids {
				p := &process.Process{Pid: pid}
				_, _ = p.Uids()
				_, _ = p.Status()
				_, _ = p.CreateTime()
				_, _ = p.Ppid()
				_, _ = p.Name()
				_, _ = p.Cmdline()
			}
		}
	})
}
