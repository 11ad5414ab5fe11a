package host

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	"loopguard/internal/call"
	"loopguard/internal/host/rawjson"
	"loopguard/internal/sys/store"
	"loopguard/internal/workspace/marker"
)

// RunSample runs the hook command argv on a sample edit in h's format, and returns all that it printed. The edit is in
// a scratch workspace in which this process poses as a live loop, so a working hook denies it. env holds more variables
// for the hook.
func RunSample(h *Host, argv []string, env ...string) (string, error) {
	dir, err := os.MkdirTemp("", "loopguard-sample")
	if err != nil {
		return "", err
	}
	defer os.RemoveAll(dir)
	file := filepath.Join(dir, "marker")
	if err := os.WriteFile(file, fmt.Appendf(nil, "pid=%d\n", os.Getpid()), 0o600); err != nil {
		return "", err
	}
	lock, err := store.Lock(file+".lock", 0)
	if err != nil {
		return "", err
	}
	defer lock.Close()
	ctx, cancel := context.WithTimeout(context.Background(), 10*time.Second)
	defer cancel()
	cmd := exec.CommandContext(ctx, argv[0], argv[1:]...)
	cmd.Dir, cmd.WaitDelay = dir, time.Second
	cmd.Env = append(cmd.Environ(), marker.Env+"="+file, "LOOPGUARD_OFF=", "TERMINAL_CWD=")
	for _, name := range append(ProjectVariables(), "XDG_STATE_HOME", "XDG_CONFIG_HOME") {
		cmd.Env = append(cmd.Env, name+"="+dir)
	}
	cmd.Env = append(append(cmd.Env, call.RoleEnv("", "", "")...), env...)
	cmd.Stdin = strings.NewReader(cmp.Or(h.Setup.Sample, `{"tool_name":`+rawjson.Quote(h.Tools.Edit[0])+`}`))
	out, err := cmd.CombinedOutput()
	return string(out), err
}
