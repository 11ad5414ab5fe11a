package proc

import (
	"context"
	"errors"
	"io/fs"
	"math"
	"os"
	"slices"
	"time"

	"github.com/shirou/gopsutil/v3/common"
	"github.com/shirou/gopsutil/v3/process"
)

// Identity tells a process from a later one that has the same pid.
type Identity struct {
	UID     int       // -1 where the system has no such number
	Started time.Time // on Linux, up to a second early
	Zombie  bool
}

// Find looks up pid.
func Find(pid int) (Identity, bool) {
	if pid <= 0 || pid > math.MaxInt32 {
		return Identity{}, false
	}
	// process.NewProcess is avoided because on Linux its test for existence starts a process.
	p := &process.Process{Pid: int32(pid)}
	uids, err := p.UidsWithContext(ownSystem())
	if errors.Is(err, fs.ErrNotExist) {
		return Identity{}, false
	}
	found := Identity{UID: -1}
	if len(uids) > 0 {
		found.UID = int(uids[0])
	}
	states, _ := p.StatusWithContext(ownSystem()) // Windows has none
	found.Zombie = slices.Contains(states, process.Zombie)
	found.Started, err = startTime(p)
	return found, err == nil
}

// StartedAt reports whether t is this process's start time. It allows for Find's rounding, so t may be exact or may
// come from Find.
func (id Identity) StartedAt(t time.Time) bool {
	const rounding, jitter = time.Second, 100 * time.Millisecond
	early := t.Sub(id.Started)
	return early > -jitter && early < rounding+jitter
}

// ownSystem returns a context that keeps gopsutil from following HOST_PROC and the like, which monitoring tools point
// at another system.
func ownSystem() context.Context { return procAt("/proc") }

// procAt returns a context in which gopsutil takes dir for /proc. It also hides /etc and the root, which gopsutil would
// read without learning anything about a process.
func procAt(dir string) context.Context {
	return context.WithValue(context.Background(), common.EnvKey, common.EnvMap{
		common.HostProcEnvKey: dir,
		common.HostEtcEnvKey:  os.DevNull,
		common.HostRootEnvKey: os.DevNull,
	})
}
