package snapshot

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

// git is one way to call the git program.
type git struct {
	ctx     context.Context
	dir     string
	options []string
	env     []string
	lock    *os.File // handed to each child, so that it stays held while an orphan runs
}

// plainGit reads the user's config, but runs no program that the config names.
func plainGit(ctx context.Context, dir string) git {
	env := slices.DeleteFunc(os.Environ(), func(v string) bool { return strings.HasPrefix(v, "GIT_") })
	return git{
		ctx: ctx, dir: dir,
		env:     append(env, "GIT_OPTIONAL_LOCKS=0", "GIT_FLUSH=0", "GIT_NO_LAZY_FETCH=1"),
		options: settings("core.fsmonitor=", "core.hooksPath="+os.DevNull),
	}
}

// isolatedGit reads none of the user's config.
func isolatedGit(ctx context.Context, dir string) git {
	return plainGit(ctx, dir).
		withEnv("GIT_CONFIG_NOSYSTEM=1", "GIT_ATTR_NOSYSTEM=1", "GIT_CONFIG_GLOBAL="+os.DevNull).
		withOptions(settings(
			"core.excludesFile="+os.DevNull, "core.attributesFile="+os.DevNull,
			"core.quotePath=false", "core.compression=1", "index.version=4",
			// A larger file is streamed and is diffed as binary, which bounds git's memory.
			"core.bigFileThreshold=16m", "core.packedGitWindowSize=8m", "core.packedGitLimit=32m",
		)...)
}

// git works on the private repository.
func (s *Store) git(ctx context.Context) git {
	return isolatedGit(ctx, s.root).withEnv("GIT_DIR="+s.gitDir, "GIT_WORK_TREE="+s.root)
}

// reader is for commands that need only objects. It spares them loading the index.
func (s *Store) reader() git {
	return s.git(context.Background()).withEnv("GIT_INDEX_FILE=" + s.own("no-index"))
}

func settings(pairs ...string) []string {
	var options []string
	for _, pair := range pairs {
		options = append(options, "-c", pair)
	}
	return options
}

func (g git) withEnv(vars ...string) git {
	g.env = slices.Concat(g.env, vars)
	return g
}

func (g git) withOptions(options ...string) git {
	g.options = slices.Concat(g.options, options)
	return g
}

func (g git) run(stdin io.Reader, stdout io.Writer, args ...string) error {
	stderr := child.Tail{Limit: 1024} // the reason for a failure is at the end
	cmd := exec.CommandContext(g.ctx, "git", slices.Concat(g.options, args)...)
	cmd.Dir, cmd.Env = g.dir, g.env
	cmd.Stdin, cmd.Stdout, cmd.Stderr = stdin, stdout, &stderr
	detach(cmd, g.lock)
	err := cmd.Run()
	switch {
	case err == nil:
		return nil
	case g.ctx.Err() != nil:
		return g.ctx.Err()
	case errors.Is(err, exec.ErrNotFound):
		return ErrNoGit
	case stderr.String() == "":
		return fmt.Errorf("git %s: %w", args[0], err)
	}
	return fmt.Errorf("git %s: %s (%w)", args[0], strings.TrimSpace(stderr.String()), err)
}

// text returns the output of a command, without its final newline.
func (g git) text(args ...string) (string, error) {
	var out strings.Builder
	err := g.run(nil, &out, args...)
	return strings.TrimSuffix(out.String(), "\n"), err
}

// list runs a command that reads and writes records that end in NUL.
func (g git) list(records []string, args ...string) ([]string, error) {
	var out strings.Builder
	err := g.run(strings.NewReader(joinRecords(records)), &out, args...)
	return splitRecords(out.String()), err
}

func joinRecords(records []string) string {
	if len(records) == 0 {
		return ""
	}
	return strings.Join(records, "\x00") + "\x00"
}

func splitRecords(text string) []string {
	records := strings.Split(text, "\x00")
	return records[:len(records)-1]
}

// answeredNo reports whether git exited with 1, its way to say that nothing matched.
func answeredNo(err error) bool {
	var exit *exec.ExitError
	return errors.As(err, &exit) && exit.ExitCode() == 1
}
