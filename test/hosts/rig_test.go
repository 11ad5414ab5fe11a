//go:build hosts

package hosts

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"loopguard/test/kit"
)

// rig is a world in which a host, started by its bare name, talks to the scripted model.
type rig struct {
	*kit.World
	host  host
	model *model
}

func newRig(t *testing.T, h host) *rig {
	w := kit.New(t)
	w = w.With("LANG=C.UTF-8", "SHELL=/bin/bash", "TMPDIR="+w.In("~/tmp").Dir)
	// Codex and Copilot run login shells, in which /etc/profile puts this machine's programs in place of the world's.
	w.Write("~/.profile", "PATH='"+w.Run("sh", "-c", `printf %s "$PATH"`).Want(0).Stdout+"'\n")
	r := &rig{World: w, host: h, model: newModel(t)}
	r.link("node")
	r.add(h)
	return r
}

// add puts a host on the world's PATH and points it at the model.
func (r *rig) add(h host) {
	r.link(h.name)
	r.World = r.With(h.connect(r.World, r.model.url)...)
}

func (r *rig) link(program string) {
	target := filepath.Join(os.Getenv("HOSTS_DIR"), program, "node_modules", ".bin", program)
	_, err := os.Stat(target)
	kit.Check(r.T, err)
	kit.Check(r.T, os.Symlink(target, filepath.Join(r.In("~/bin").Dir, program)))
}

// install does all that a user does to switch loopguard on.
func (r *rig) install(flags ...string) {
	r.T.Helper()
	r.Run("loopguard", append([]string{"install", "--host", r.host.name}, flags...)...).Want(0)
	if r.host.trustHooks != nil {
		r.host.trustHooks(r.World)
	}
}

// turn is one run of the host, from a prompt to the answer.
type turn struct {
	*conversation
	process *kit.Process
}

// ask starts a new session.
func (r *rig) ask(prompt string) *turn { return r.start(prompt, prompt, r.command()) }

// resume sends the next message of the latest session.
func (r *rig) resume(prompt string) *turn {
	return r.start(prompt, prompt, r.command(r.host.resume...))
}

// invoke starts a new session by invoking the skill.
func (r *rig) invoke(task string) *turn {
	if r.host.skillFlag != "" {
		return r.start(task, task, r.command(r.host.skillFlag, skillName))
	}
	return r.start(task, r.host.skillSign+skillName+" "+task, r.command())
}

// delegate starts a loop whose worker is a new session.
func (r *rig) delegate(task string) *turn {
	return r.start(task, task, append([]string{"run_loop", "--"}, r.command()...))
}

func (r *rig) command(more ...string) []string {
	return slices.Concat([]string{r.host.name}, r.host.headless, more)
}

func (r *rig) start(phrase, stdin string, command []string) *turn {
	c := r.model.expect(phrase)
	if r.host.promptIsArgument {
		command, stdin = append(command, stdin), ""
	}
	// env looks the name up on the world's PATH; exec would use this process's.
	process := r.Feed(stdin).Start("env", command...)
	go func() {
		end := process.Wait()
		c.exited.deliver(fmt.Sprintf("%s: exit %d\nstdout: %s\nstderr: %s", strings.Join(command, " "), end.Exit, end.Stdout, end.Stderr))
	}()
	return &turn{c, process}
}

// finish gives the final answer, which the host must print before it exits.
func (t *turn) finish() {
	t.t.Helper()
	text := "Finished: " + t.phrase
	t.answer(text)
	t.process.Wait().Want(0, text)
}

// loopRun is a run_loop that a test has started.
type loopRun struct {
	r *rig
	*kit.Process
}

// loop starts a run of one round, with the host as its worker and no reviewer unless flags say otherwise.
func (r *rig) loop(flags ...string) loopRun {
	if !slices.Contains(flags, "--reviewer") {
		flags = append(flags, "--reviewer", "none")
	}
	usual := []string{"--verify", "none", "--task", "Do the task.", "--max-rounds", "1", "--timeout", "100s"}
	return loopRun{r, r.Start("run_loop", append(usual, flags...)...)}
}

// want waits for the run, and shows its log if it does not end as it should.
func (l loopRun) want(exit int, phrases ...string) {
	l.r.T.Helper()
	end := l.Wait()
	if end.Exit != exit {
		l.r.T.Log(l.r.Run("run_loop", "log").Stdout)
	}
	end.Want(exit, phrases...)
}
