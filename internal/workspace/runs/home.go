// Package runs says where a workspace's runs are kept.
//
// That is in the state folder, where no git clean reaches them. The workspace's own .mam has the same layout, and
// holds what could not go there: the runs of format version 1, and whatever is written from inside a sandbox.
package runs

import (
	"errors"
	"os"
	"path/filepath"
	"strings"

	"loopguard/internal/sys/store"
	"loopguard/internal/workspace"
)

// InTreeDir is the folder, in the workspace root, that holds the marker and the fallback Home.
const InTreeDir = ".mam"

// LatestFile is the file of a Home that names the run that was started or resumed last.
const LatestFile = "latest-run.json"

// Home is a folder of runs.
type Home string

// InTree is the Home inside the workspace root.
func InTree(root string) Home { return Home(filepath.Join(root, InTreeDir)) }

// Path is the place of something in it.
func (h Home) Path(names ...string) string { return filepath.Join(string(h), filepath.Join(names...)) }

// Run is the folder of one run or, with no id, of all.
func (h Home) Run(id string) string { return h.Path("runs", id) }

// owner says whose runs a Home in the state folder has.
type owner struct {
	V    store.Version `json:"v"`
	Root store.Name    `json:"root"`
}

// Root is the workspace that a Home in the state folder belongs to, or "".
func (h Home) Root() string {
	o, _ := store.Load[owner](h.Path("workspace.json"))
	return string(o.Root)
}

func own(root string) Home {
	dir, _ := store.StatePath(filepath.Join("workspaces", store.Digest(root))) // "" without a home folder
	return Home(dir)
}

// IsInStateFolder reports whether the Home lies in this user's state folder. A workspace may point at one that does
// not, and such a Home is only ever read.
func (h Home) IsInStateFolder() bool {
	dir, err := store.StatePath("workspaces")
	return err == nil && filepath.Dir(filepath.Clean(string(h))) == dir
}

// All lists the Homes in the state folder.
func All() (homes []Home) {
	dir, _ := store.StatePath("workspaces")
	entries, _ := os.ReadDir(dir) // without the folder there are none
	for _, entry := range entries {
		homes = append(homes, Home(filepath.Join(dir, entry.Name())))
	}
	return homes
}

func pointerPath(root string) string { return InTree(root).Path("home") }

func gitPointerPath(root string) string { return filepath.Join(root, ".git", "loopguard-home") }

func pointedAt(pointer string) Home {
	const longest = 4096
	data, _ := store.ReadFile(pointer, longest)
	return Home(strings.TrimSuffix(string(data), "\n"))
}

// Point notes h in the workspace, for a process with another HOME, and for the day that the workspace is moved.
func (h Home) Point(root string) error {
	if h == InTree(root) {
		return nil
	}
	return h.noteIn(pointerPath(root))
}

// PointFromGit is Point for a backlog, which puts nothing in the tree.
func (h Home) PointFromGit(root string) error {
	if !workspace.IsDir(filepath.Join(root, ".git")) {
		return nil
	}
	return h.noteIn(gitPointerPath(root))
}

func (h Home) noteIn(pointer string) error {
	if pointedAt(pointer) == h {
		return nil
	}
	return store.WriteFile(pointer, []byte(string(h)+"\n"), 0o644)
}

// serves is false for a copy of a workspace: it points at the runs of the original, which is still there.
func (h Home) serves(root string) bool {
	if !filepath.IsAbs(string(h)) {
		return false
	}
	was := h.Root()
	return was == root || was != "" && !workspace.Exists(was)
}

// Find returns the Home in which to look for the runs of root first. It changes nothing.
func Find(root string) Home {
	if h := pointedAt(pointerPath(root)); h.serves(root) {
		return h
	}
	if h := own(root); h != "" && workspace.IsDir(string(h)) {
		return h
	}
	if h := pointedAt(gitPointerPath(root)); h.serves(root) {
		return h
	}
	return InTree(root)
}

// Make returns the Home of root in the state folder, making it if need be.
func Make(root string) (Home, error) {
	h, found := own(root), Find(root)
	if h == "" {
		return "", store.ErrNoHome
	}
	// Only a Home of our own is taken over, since the pointer may have come with a cloned repository.
	wasMoved := found != h && found.IsInStateFolder()
	if wasMoved && os.Rename(string(found), string(h)) != nil {
		if err := h.takeIn(found); err != nil {
			return "", err
		}
	}
	return h, h.belongTo(root)
}

func (h Home) belongTo(root string) error {
	return store.Save(h.Path("workspace.json"), owner{Root: store.Name(root)}, 0o600)
}

// Serve makes h, wherever it is, the Home that is found for root.
func (h Home) Serve(root string) error {
	return errors.Join(h.belongTo(root), Hide(root), h.Point(root))
}

// Claim returns the Home for a new run, and moves into it all that is in the tree. The caller holds the marker.
func Claim(root string) (Home, error) {
	h, err := Make(root)
	if err != nil {
		return InTree(root), nil
	}
	return h, errors.Join(h.takeInTree(root), h.Point(root))
}

// Hide keeps the Home in the tree out of "git status".
func Hide(root string) error {
	path := InTree(root).Path(".gitignore")
	if workspace.Exists(path) {
		return nil
	}
	return store.WriteFile(path, []byte("*\n"), 0o644)
}
