package checkout

import (
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"loopguard/internal/workspace"
)

// noPush stands in for the address of every push from a checkout. Git fails on it, and prints its scheme.
const noPush = "a-task-of-run_loop-cannot-push://"

// settings is what a session has read of the user's repository, once.
type settings struct {
	// config is the text of each checkout's .git/config.
	config string
	// hooksPath is the user's core.hooksPath, or "".
	hooksPath string
	signs     bool
	included  []string
	// honestDrivers are settings that replace the merge drivers which would drop a task's side in silence.
	honestDrivers []string
}

// setting is one line of git's config. Its key has the section and the name in lower case.
type setting struct{ scope, key, value string }

// read reads the user's settings, if this is the first time that they are needed.
func (r *Repo) read() error {
	r.readOnce.Do(func() {
		var all []setting
		if all, r.readErr = r.listConfig(); r.readErr != nil {
			return
		}
		r.settings.config = r.checkoutConfig(all)
		r.settings.honestDrivers = honestDrivers(all)
		r.settings.hooksPath = r.hooksPath()
		signs, _ := r.git().Text("config", "--type=bool", "commit.gpgsign") // Git fails if it is not set.
		r.settings.signs = signs == "true"
		r.settings.included, r.readErr = r.included()
	})
	return r.readErr
}

// honestDrivers returns a plain merge of texts for each driver that does nothing, as the usual merge=ours is.
func honestDrivers(all []setting) (replacements []string) {
	for _, s := range all {
		isDriver := strings.HasPrefix(s.key, "merge.") && strings.HasSuffix(s.key, ".driver")
		if isDriver && slices.Contains([]string{"true", ":", "exit 0"}, path.Base(strings.TrimSpace(s.value))) {
			replacements = append(replacements, s.key+"=git merge-file -L landed -L base -L yours %A %O %B")
		}
	}
	return replacements
}

// Signs reports whether the user's commits are signed.
func (r *Repo) Signs() bool { return r.read() == nil && r.settings.signs }

// listConfig lists the config as git resolves it in the user's repository, with every include followed.
func (r *Repo) listConfig() (all []setting, err error) {
	records, err := r.git().List(nil, "config", "--list", "-z", "--show-scope")
	for ; len(records) >= 2; records = records[2:] {
		key, value, hasValue := strings.Cut(records[1], "\n")
		if !hasValue {
			value = "true"
		}
		all = append(all, setting{scope: records[0], key: key, value: value})
	}
	return all, err
}

// hooksPath returns the user's core.hooksPath. The last value is the one by which run_loop's own git runs no hooks.
func (r *Repo) hooksPath() string {
	paths, _ := r.git().List(nil, "config", "-z", "--type=path", "--get-all", "core.hooksPath")
	if len(paths) < 2 {
		return ""
	}
	return paths[len(paths)-2]
}

// checkoutConfig writes out the user's config for a checkout. Git reads the global files there by itself, but a
// conditional include would not resolve as it does at home, so if there is one, all of the config is written out.
func (r *Repo) checkoutConfig(all []setting) string {
	isConditional := slices.ContainsFunc(all, func(s setting) bool { return strings.HasPrefix(s.key, "includeif.") })
	var config strings.Builder
	for _, s := range all {
		remote, isURL := strings.CutSuffix(s.key, ".url")
		if isURL && strings.HasPrefix(remote, "remote.") {
			writeSetting(&config, remote+".pushurl", noPush)
			s.value = r.absoluteURL(s.value)
		}
		isLocal := s.scope == "local" || s.scope == "worktree"
		if (isLocal || isConditional && s.scope != "command") && isInherited(s.key) {
			writeSetting(&config, s.key, s.value)
		}
	}
	writeSetting(&config, "url."+noPush+".pushinsteadof", "") // Every address starts with the empty text.
	writeSetting(&config, "core.repositoryformatversion", "1")
	writeSetting(&config, "core.bare", "false")
	writeSetting(&config, "core.logallrefupdates", "true") // Fork reads how a worker has moved HEAD.
	writeSetting(&config, "gc.auto", "0")
	writeSetting(&config, "maintenance.auto", "false")
	return config.String()
}

// absoluteURL keeps a remote that is a folder reachable from a checkout.
func (r *Repo) absoluteURL(url string) string {
	if place := workspace.Join(r.Root, url); workspace.Exists(place) {
		return workspace.Resolve(place)
	}
	return url
}

// isInherited reports whether a checkout takes a setting over. It does not take those that describe the user's own
// folders and branches, or that would let it push.
func isInherited(key string) bool {
	section, _, _ := strings.Cut(key, ".")
	name := key[strings.LastIndex(key, ".")+1:]
	switch section {
	case "include", "includeif", "branch", "index", "maintenance":
		return false
	case "extensions":
		return name == "objectformat" || name == "partialclone"
	case "core":
		return !slices.Contains([]string{
			"worktree", "hookspath", "fsmonitor", "sparsecheckout", "sparsecheckoutcone", "splitindex", "ignorestat",
			"filemode",
		}, name)
	}
	return name != "pushurl" && name != "pushinsteadof" && key != "lfs.storage"
}

// writeSetting writes one setting in git's syntax, under a heading of its own.
func writeSetting(config *strings.Builder, key, value string) {
	escape := strings.NewReplacer(`\`, `\\`, `"`, `\"`, "\n", `\n`).Replace
	dot := strings.LastIndex(key, ".")
	heading, subsection, hasSubsection := strings.Cut(key[:max(dot, 0)], ".")
	if hasSubsection {
		heading += ` "` + escape(subsection) + `"`
	}
	fmt.Fprintf(config, "[%s]\n\t%s = \"%s\"\n", heading, key[dot+1:], escape(value))
}

func (r *Repo) objects() string {
	return filepath.ToSlash(filepath.Join(workspace.CommonGitDir(r.Root), "objects"))
}

// Hook returns the program that is the user's hook of that name, as it is to be run in this checkout, or "" if they
// have none. It fails if they have one that the checkout lacks, which git would pass over in silence.
func (c Checkout) Hook(name string) (string, error) {
	dir := c.repo.settings.hooksPath
	if dir == "" {
		dir = filepath.Join(workspace.CommonGitDir(c.repo.Root), "hooks")
	}
	if here := filepath.Join(workspace.Join(c.Dir, dir), name); isProgram(here) {
		return here, nil
	}
	if isProgram(filepath.Join(workspace.Join(c.repo.Root, dir), name)) {
		return "", fmt.Errorf("your %s hook, %s, is missing in a fresh checkout", name, filepath.Join(dir, name))
	}
	return "", nil
}

func isProgram(path string) bool {
	info, err := os.Stat(path)
	// Windows has no right to execute, and git runs any hook that is there.
	return err == nil && info.Mode().IsRegular() && (info.Mode()&0o111 != 0 || filepath.Separator == '\\')
}
