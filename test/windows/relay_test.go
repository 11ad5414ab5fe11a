//go:build wine

package windows

import (
	"bytes"
	"encoding/json"
	"net/http"
	"os/exec"
	"regexp"
	"slices"
	"strings"
)

var windowsPath = regexp.MustCompile(`C:[\\/].*`)

// runGit answers the stand-in git.exe with this machine's git, and translates the paths both ways.
func runGit(w http.ResponseWriter, r *http.Request) {
	var request struct {
		Dir       string
		Args, Env []string
		Stdin     []byte
	}
	if err := json.NewDecoder(r.Body).Decode(&request); err != nil {
		http.Error(w, err.Error(), http.StatusBadRequest)
		return
	}
	isOthers := func(v string) bool { return !strings.HasPrefix(v, "GIT_") && !strings.HasPrefix(v, "LOOPGUARD_") }
	cmd := exec.Command("git", translated(request.Args)...)
	cmd.Dir = onLinux(request.Dir)
	cmd.Env = slices.Concat(wineEnv, translated(slices.DeleteFunc(request.Env, isOthers)))
	var stdout, stderr bytes.Buffer
	cmd.Stdin, cmd.Stdout, cmd.Stderr = bytes.NewReader(request.Stdin), &stdout, &stderr
	_ = cmd.Run() // the status is the result
	reply := struct {
		Stdout, Stderr []byte
		Exit           int
	}{bytes.ReplaceAll(stdout.Bytes(), []byte(driveC()), []byte("C:")), stderr.Bytes(), cmd.ProcessState.ExitCode()}
	_ = json.NewEncoder(w).Encode(reply) // the stand-in fails without it
}

func translated(words []string) (all []string) {
	for _, word := range words {
		if name, isNull := strings.CutSuffix(word, "=NUL"); isNull {
			word = name + "=/dev/null"
		}
		all = append(all, windowsPath.ReplaceAllStringFunc(word, onLinux))
	}
	return all
}
