// Package git runs git. The repository may be a stranger's, so by default git runs no program that the repository
// names, and takes no lock that could get in the way of the user's own git.
package git

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"slices"
	"strings"

	"loopguard/internal/sys/child"
)

// ErrMissing means that there is no git to run.
var ErrMissing = errors.New("git is not installed, or not on PATH")

// RepositoryVariables are the variables that lead git to a repository, whatever folder it is in. Git sets some for
// its hooks.
var RepositoryVariables = []string{
	"GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR", "GIT_OBJECT_DIRECTORY",
}

// Git is a folder, an environment and settings with which to run git. Its With methods return changed copies.
type Git struct {
	Ctx  context.Context
	Dir  string
	Lock *os.File // inherited by each git, so the lock stays held if git outlives this process

	options []string
	env     []string
}

// In returns git in dir, with the user's config. For a command that reads the work tree, also call WithoutFilters.
func In(ctx context.Context, dir string) Git {
	// Any other GIT_ variable could lead git to another repository, or name a program.
	env := slices.DeleteFunc(os.Environ(), func(v string) bool {
		return strings.HasPrefix(v, "GIT_") && !strings.HasPrefix(v, "GIT_CONFIG_")
	})
	return Git{Ctx: ctx, Dir: dir, env: env}.
		WithEnv("GIT_OPTIONAL_LOCKS=0", "GIT_FLUSH=0", "GIT_NO_LAZY_FETCH=1", "GIT_ALLOW_PROTOCOL=", "LC_ALL=C").
		With("core.fsmonitor=", "core.hooksPath="+os.DevNull)
}

// AsUser returns git in dir as the user would run it, with their identity, filters and remotes, but with no hooks and
// no file monitor.
func AsUser(ctx context.Context, dir string) Git {
	env := slices.DeleteFunc(os.Environ(), func(v string) bool {
		name, _, _ := strings.Cut(v, "=")
		return slices.Contains(RepositoryVariables, name)
	})
	return Git{Ctx: ctx, Dir: dir, env: env}.WithEnv("GIT_OPTIONAL_LOCKS=0", "GIT_TERMINAL_PROMPT=0").
		With("core.fsmonitor=", "core.hooksPath="+os.DevNull)
}

// Isolated returns git in dir, with none of the user's config.
func Isolated(ctx context.Context, dir string) Git {
	g := In(ctx, dir)
	g.env = slices.DeleteFunc(g.env, func(v string) bool { return strings.HasPrefix(v, "GIT_CONFIG_") })
	return g.WithEnv("GIT_CONFIG_NOSYSTEM=1", "GIT_ATTR_NOSYSTEM=1", "GIT_CONFIG_GLOBAL="+os.DevNull).
		With("core.excludesFile="+os.DevNull, "core.attributesFile="+os.DevNull)
}

// With adds settings, each KEY=VALUE.
func (g Git) With(settings ...string) Git {
	g.options = slices.Clone(g.options)
	for _, setting := range settings {
		g.options = append(g.options, "-c", setting)
	}
	return g
}

// WithEnv adds variables, each KEY=VALUE.
func (g Git) WithEnv(vars ...string) Git {
	g.env = slices.Concat(g.env, vars)
	return g
}

// WithoutFilters switches off the programs that git would pass a file through to compare it.
func (g Git) WithoutFilters() (Git, error) {
	keys, err := g.List(nil, "config", "-z", "--name-only", "--get-regexp", `^filter\.`)
	if err != nil && !AnsweredNo(err) {
		return g, err
	}
	g = g.WithEnv("LOOPGUARD_NOTHING=")
	for _, key := range keys {
		if !strings.Contains(key, "=") {
			g = g.With(key + "=")
			continue
		}
		// -c would cut this key at its first "=". Git 2.30 has no --config-env, so it fails and runs no filter.
		g.options = append(slices.Clip(g.options), "--config-env="+key+"=LOOPGUARD_NOTHING")
	}
	return g, nil
}

// Run runs one command. Either stream may be nil.
func (g Git) Run(stdin io.Reader, stdout io.Writer, args ...string) error {
	stderr := child.Tail{Limit: 1024} // the reason for a failure is at the end
	cmd := exec.CommandContext(g.Ctx, "git", slices.Concat(g.options, args)...)
	cmd.Dir, cmd.Env = g.Dir, g.env
	cmd.Stdin, cmd.Stdout, cmd.Stderr = stdin, stdout, &stderr
	detach(cmd, g.Lock)
	err := cmd.Run()
	switch {
	case err == nil:
		return nil
	case g.Ctx.Err() != nil:
		return g.Ctx.Err()
	case errors.Is(err, exec.ErrNotFound):
		return ErrMissing
	case stderr.String() == "":
		return fmt.Errorf("git %s: %w", args[0], err)
	}
	return fmt.Errorf("git %s: %s (%w)", args[0], strings.TrimSpace(stderr.String()), err)
}

// Text returns the output of a command, without its final newline.
func (g Git) Text(args ...string) (string, error) {
	var out strings.Builder
	err := g.Run(nil, &out, args...)
	return strings.TrimSuffix(out.String(), "\n"), err
}

// Lines returns the lines of a command's output.
func (g Git) Lines(args ...string) ([]string, error) {
	text, err := g.Text(args...)
	return strings.FieldsFunc(text, func(r rune) bool { return r == '\n' }), err
}

// List runs a command that reads and writes records that end in NUL.
func (g Git) List(records []string, args ...string) ([]string, error) {
	var out strings.Builder
	err := g.Run(strings.NewReader(JoinRecords(records)), &out, args...)
	return SplitRecords(out.String()), err
}

// JoinRecords ends each record with a NUL.
func JoinRecords(records []string) string {
	if len(records) == 0 {
		return ""
	}
	return strings.Join(records, "\x00") + "\x00"
}

// SplitRecords undoes JoinRecords.
func SplitRecords(text string) []string {
	records := strings.Split(text, "\x00")
	return records[:len(records)-1]
}

// AnsweredNo reports whether git exited with 1, its way to say that nothing matched.
func AnsweredNo(err error) bool {
	var exit *exec.ExitError
	return errors.As(err, &exit) && exit.ExitCode() == 1
}
