package child

import (
	"errors"
	"fmt"
	"os/exec"
	"time"
	"unsafe"

	"golang.org/x/sys/windows"
)

// jobObject holds a process and all that it starts. Windows ends them when the last handle to it is closed, which
// also happens if we are killed. No process may break away, since Git Bash's would whenever they are allowed to.
type jobObject struct{ handle windows.Handle }

func newJobObject() (jobObject, error) {
	handle, err := windows.CreateJobObject(nil, nil)
	if err != nil {
		return jobObject{}, fmt.Errorf("making a job object: %w", err)
	}
	var limits windows.JOBOBJECT_EXTENDED_LIMIT_INFORMATION
	limits.BasicLimitInformation.LimitFlags = windows.JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE
	_, err = windows.SetInformationJobObject(handle, windows.JobObjectExtendedLimitInformation,
		uintptr(unsafe.Pointer(&limits)), uint32(unsafe.Sizeof(limits)))
	if err != nil {
		return jobObject{}, errors.Join(fmt.Errorf("setting up a job object: %w", err), windows.CloseHandle(handle))
	}
	return jobObject{handle}, nil
}

func (o jobObject) close() { _ = windows.CloseHandle(o.handle) } // the handle is ours, and open

// start starts cmd suspended, so that it can start nothing before it is in the job. It returns a handle to it.
func (o jobObject) start(cmd *exec.Cmd) (windows.Handle, error) {
	cmd.SysProcAttr.CreationFlags |= windows.CREATE_SUSPENDED
	if err := cmd.Start(); err != nil {
		return 0, err
	}
	const access = windows.SYNCHRONIZE | windows.PROCESS_SET_QUOTA | windows.PROCESS_TERMINATE
	pid := uint32(cmd.Process.Pid)
	process, err := windows.OpenProcess(access, false, pid)
	if err == nil {
		err = errors.Join(windows.AssignProcessToJobObject(o.handle, process), resume(pid))
	}
	if err != nil {
		_, _, _ = cmd.Process.Kill(), cmd.Wait(), windows.CloseHandle(process) // err says what went wrong
		return 0, fmt.Errorf("putting %s in a job object: %w", cmd.Path, err)
	}
	return process, nil
}

// resume lets a suspended process run. os/exec keeps no handle to the process's only thread, so the thread is looked
// up.
func resume(pid uint32) error {
	threads, err := windows.CreateToolhelp32Snapshot(windows.TH32CS_SNAPTHREAD, 0)
	if err != nil {
		return err
	}
	defer windows.CloseHandle(threads)
	var entry windows.ThreadEntry32
	entry.Size = uint32(unsafe.Sizeof(entry))
	err = windows.Thread32First(threads, &entry)
	for err == nil && entry.OwnerProcessID != pid {
		err = windows.Thread32Next(threads, &entry)
	}
	if err != nil {
		return err
	}
	thread, err := windows.OpenThread(windows.THREAD_SUSPEND_RESUME, false, entry.ThreadID)
	if err != nil {
		return err
	}
	defer windows.CloseHandle(thread)
	_, err = windows.ResumeThread(thread)
	return err
}

// end ends every process in the job, and waits until they are gone, for no longer than limit.
func (o jobObject) end(limit time.Duration) {
	const killed = 137 // as a POSIX shell reports it

	_ = windows.TerminateJobObject(o.handle, killed) // closing the handle tries again
	for start := time.Now(); o.running() > 0 && time.Since(start) < limit; {
		time.Sleep(10 * time.Millisecond)
	}
}

// running counts the job's processes. It is 0 if Windows does not tell.
func (o jobObject) running() uint32 {
	var accounts struct { // JOBOBJECT_BASIC_ACCOUNTING_INFORMATION
		_      [4]int64
		_      [2]uint32
		active uint32
		_      uint32
	}
	_ = windows.QueryInformationJobObject(o.handle, windows.JobObjectBasicAccountingInformation,
		uintptr(unsafe.Pointer(&accounts)), uint32(unsafe.Sizeof(accounts)), nil)
	return accounts.active
}
