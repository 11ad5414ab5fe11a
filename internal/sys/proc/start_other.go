//go:build !linux

package proc

import (
	"time"

	"github.com/shirou/gopsutil/v3/process"
)

func startTime(p *process.Process) (time.Time, error) {
	// Windows keeps the times of a process that has ended for as long as anyone holds a handle to it.
	if exists, _ := process.PidExists(p.Pid); !exists {
		return time.Time{}, process.ErrorProcessNotRunning
	}
	ms, err := p.CreateTime()
	return time.UnixMilli(ms), err
}
