package snapshot

import (
	"context"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"loopguard/internal/sys/store"
	"loopguard/internal/workspace"
	"loopguard/internal/workspace/git"
	"loopguard/internal/workspace/runs"
)

// outsideGit stands in for the ignore file that a folder outside git seldom has.
const outsideGit = "node_modules\n.venv\n__pycache__\n"

const maxExcludes = 16 << 20

// user is what the user's git has to say.
type user struct {
	tracked tracked
	settings
}

// settings are those of its config that bear on what is ignored.
type settings struct {
	file       fs.FileInfo // the repository's config when they were read
	excludes   string      // the file of the user's global rules
	ignoreCase string
}

// userGit is that git, in the workspace's repository or in a nested one.
func (s *Store) userGit(ctx context.Context, repo string) git.Git {
	dir := filepath.Join(s.root, repo)
	return git.In(ctx, dir).WithEnv("GIT_DIR=" + filepath.Join(dir, ".git"))
}

// tracked is what the user's repository tracks.
type tracked struct {
	index fs.FileInfo // the user's index when it was read
	paths []string    // sorted
	// losses counts the times that it has ceased to track something, which may then be ignored.
	losses int
}

// has reports whether path is a tracked file.
func (t tracked) has(path string) bool {
	_, found := slices.BinarySearch(t.paths, path)
	return found
}

// hasBelow reports whether the folder dir holds a tracked file.
func (t tracked) hasBelow(dir string) bool {
	i, _ := slices.BinarySearch(t.paths, dir+"/")
	return i < len(t.paths) && strings.HasPrefix(t.paths[i], dir+"/")
}

// askUser brings the private exclude file and the list of tracked files up to
// date with the user's git. It returns a digest of the two.
func (s *Store) askUser(ctx context.Context) (string, error) {
	g := s.userGit(ctx, "")
	local := outsideGit
	common := workspace.CommonGitDir(s.root)
	s.readSettings(g, common)
	if common != "" {
		local = readExcludes(filepath.Join(common, "info", "exclude"))
		if err := s.readTracked(g, filepath.Join(workspace.GitDir(s.root), "index")); err != nil {
			return "", err
		}
	} else {
		s.track(nil, nil)
	}
	// The last match wins, so this order keeps git's own precedence.
	rules := readExcludes(s.excludes) + local + "/" + runs.InTreeDir + "\n"
	if err := ctx.Err(); err != nil {
		return "", err
	}
	digest := store.Digest(rules, strconv.Itoa(s.tracked.losses), s.ignoreCase)
	return digest, writeIfChanged(s.own("info", "exclude"), rules)
}

// readSettings asks again only once the repository's config has changed. The user's own holds for the whole run.
func (s *Store) readSettings(g git.Git, commonGitDir string) {
	file, _ := os.Stat(filepath.Join(commonGitDir, "config")) // without one, git is asked each time
	if commonGitDir != "" && unchanged(s.file, file) {
		return
	}
	records, err := g.List(nil, "config", "-z", "--path", "--get-regexp", `^core\.(excludesfile|ignorecase)$`)
	s.settings = settings{excludes: usualExcludes(), ignoreCase: "false"}
	if err == nil || git.AnsweredNo(err) {
		s.file = file
	}
	for _, record := range records {
		key, value, _ := strings.Cut(record, "\n")
		if key == "core.excludesfile" {
			s.excludes = s.absolute(value)
		} else {
			s.ignoreCase = value
		}
	}
}

func usualExcludes() string {
	if dir := os.Getenv("XDG_CONFIG_HOME"); dir != "" {
		return filepath.Join(dir, "git", "ignore")
	}
	return filepath.Join(store.Home(), ".config", "git", "ignore")
}

func (s *Store) absolute(path string) string {
	if filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(s.root, path)
}

// readExcludes treats a file that cannot be read as empty, as git does.
func readExcludes(path string) string {
	data, _ := store.ReadFile(path, maxExcludes)
	return strings.TrimPrefix(string(data), store.BOM) + "\n"
}

func (s *Store) readTracked(g git.Git, index string) error {
	info, err := os.Stat(index)
	if err != nil {
		s.track(nil, nil)
		return nil
	}
	if unchanged(s.tracked.index, info) {
		return nil
	}
	text, err := g.Text("ls-files", "-z")
	if err != nil {
		// A step that breaks the user's repository is one to record, so the last list stands.
		return g.Ctx.Err()
	}
	s.track(info, git.SplitRecords(text))
	return nil
}

func (s *Store) track(index fs.FileInfo, paths []string) {
	now := tracked{index: index, paths: paths, losses: s.tracked.losses}
	if slices.ContainsFunc(s.tracked.paths, func(path string) bool { return !now.has(path) }) {
		now.losses++
	}
	s.tracked = now
}

func unchanged(a, b fs.FileInfo) bool {
	return a != nil && b != nil && os.SameFile(a, b) && a.Size() == b.Size() && a.ModTime().Equal(b.ModTime())
}

func writeIfChanged(path, text string) error {
	if old, err := store.ReadFile(path, int64(len(text))); err == nil && string(old) == text {
		return nil
	}
	if workspace.IsDir(path) {
		_ = os.RemoveAll(path) // writing will say what is wrong
	}
	return store.WriteFile(path, []byte(text), 0o600)
}
