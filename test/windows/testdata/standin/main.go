// Standin is the Windows program that the tests need beside loopguard's own. What it does depends on its name.
package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"time"
)

func main() {
	switch filepath.Base(must(os.Executable())) {
	case "git.exe":
		os.Exit(relayToGit())
	case "node.exe", "claude.exe": // an agent's host, which runs the hook
		cmd := exec.Command(os.Args[1], os.Args[2:]...)
		cmd.Stdin, cmd.Stdout, cmd.Stderr = os.Stdin, os.Stdout, os.Stderr
		must(0, cmd.Run())
	case "arguments.exe":
		fmt.Println(string(must(json.Marshal(os.Args[1:]))))
	case "linger.exe":
		linger(os.Args[1], os.Args[2])
	}
}

// linger leaves a process behind whose parent is gone, so that no walk down from the step finds it.
// That one makes the file. The first then ends as its role says: "stay" or "leave".
func linger(role, file string) {
	start := func(role string) {
		cmd := exec.Command(must(os.Executable()), role, file)
		cmd.Stdout = os.Stdout
		must(0, cmd.Start())
	}
	switch role {
	case "middle":
		start("orphan")
		return
	case "orphan":
		must(0, os.WriteFile(file, nil, 0o644))
	default:
		start("middle")
	}
	for start := time.Now(); time.Since(start) < 5*time.Minute; time.Sleep(50 * time.Millisecond) {
		if _, err := os.Stat(file); err == nil && role == "leave" {
			return
		}
	}
}

// relayToGit has the test run its own git. See relay_test.go.
func relayToGit() int {
	request := struct {
		Dir       string
		Args, Env []string
		Stdin     []byte
	}{must(os.Getwd()), os.Args[1:], os.Environ(), must(io.ReadAll(os.Stdin))}
	response := must(http.Post(os.Getenv("RELAY_URL"), "application/json", bytes.NewReader(must(json.Marshal(request)))))
	var reply struct {
		Stdout, Stderr []byte
		Exit           int
	}
	must(0, json.NewDecoder(response.Body).Decode(&reply))
	must(os.Stdout.Write(reply.Stdout))
	must(os.Stderr.Write(reply.Stderr))
	return reply.Exit
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}
