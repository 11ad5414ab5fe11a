package timeline

import (
	"crypto/sha256"
	"encoding/base32"
	"path/filepath"
	"time"

	"loopguard/internal/history/blob"
	"loopguard/internal/history/tree"
	"loopguard/internal/sys/store"
	"loopguard/internal/workspace"
)

// Kind is what an entry records.
type Kind string

// The texts of the kinds are stored, and are in the JSON.
const (
	Turn    Kind = "turn"
	Save    Kind = "save"
	Run     Kind = "run"
	Restore Kind = "restore"
)

// Entry is one record of the history. Its paths start at the workspace if they lie in it, so that it follows a
// workspace that is moved. Any other path is absolute.
type Entry struct {
	V     store.Version `json:"v"`
	ID    string        `json:"id"`
	Kind  Kind          `json:"kind"`
	Time  time.Time     `json:"time"`
	Label string        `json:"label"` // the start of a prompt, a task or a command, masked

	Workspace store.Name `json:"workspace"`
	// Identity tells the workspace's folder from any other, wherever it is moved on its disk.
	Identity string `json:"identity,omitempty"`

	// Spans are the checkpoints around a turn's or a run's work. Those of a save have no end.
	Spans []Span `json:"spans,omitempty"`
	// Files are what a call or a restore was about to destroy, in the order of their paths.
	Files   []File   `json:"files,omitempty"`
	Commits []Commit `json:"commits,omitempty"`
	// Partial means that a limit or a failure has left some of a save's files out.
	Partial bool `json:"partial,omitempty"`

	Turn    TurnFacts    `json:"turn,omitzero"`
	Run     RunFacts     `json:"run,omitzero"`
	Restore RestoreFacts `json:"restore,omitzero"`
}

// Span is the checkpoints of one folder around some work.
type Span struct {
	tree.Span
	Folder store.Name `json:"folder"`
	Began  time.Time  `json:"began"`
	Ended  time.Time  `json:"ended,omitzero"`
	// Ready is when a turn's first checkpoint was complete.
	Ready time.Time `json:"ready,omitzero"`
	// TakenBack means that a rewind or an undo has taken the work back.
	TakenBack bool `json:"taken_back,omitempty"`
	// Late means that the work began before the first checkpoint was complete.
	Late bool `json:"late,omitempty"`
	// LacksEnd means that no checkpoint could be taken after the work, so the span shows none of its changes.
	LacksEnd bool `json:"lacks_end,omitempty"`
	// InDoubt names, for a person, the files that changed after a call which never ended, as after Esc.
	// They count as the user's.
	InDoubt string `json:"in_doubt,omitempty"`
	// IfMissing is set in a save whose call may have removed files, but cannot have changed any.
	IfMissing bool `json:"if_missing,omitempty"`

	HeadBefore Head `json:"head_before,omitzero"`
	HeadAfter  Head `json:"head_after,omitzero"`
	// Merged names the git command by which the work took in other people's commits, or is "".
	Merged string `json:"merged,omitempty"`
}

// Head is the branch and the commit that a repository is on. Either may be "".
type Head struct {
	Branch string `json:"branch,omitempty"`
	Commit string `json:"commit,omitempty"`
}

// File is a file, a link or a folder as it was. In a restore's entry it is Absent if nothing was there.
type File struct {
	Path store.Name `json:"path"` // through no link
	tree.Node
	// GitDir is the repository that holds the content in place of the history, or "".
	GitDir store.Name `json:"git_dir,omitempty"`
	// IfMissing is set for a file that the call may have removed, but cannot have changed.
	IfMissing bool `json:"if_missing,omitempty"`
	// Became is what a restore put in its place.
	Became tree.Node `json:"became,omitzero"`
}

// Commit is one that was about to lose its name.
type Commit struct {
	Repo  store.Name `json:"repo"`
	ID    string     `json:"id"`
	Stash bool       `json:"stash,omitempty"`
	// Branch is the one that was deleted or moved, if it was named.
	Branch string `json:"branch,omitempty"`
	// Pack has the objects that no other name led to, in git's pack format.
	Pack tree.Node `json:"pack,omitzero"`
}

// TurnFacts is what only a turn's entry has. Conversations are named by digests.
type TurnFacts struct {
	Conversation string `json:"conversation"`
	Host         string `json:"host"`
	// Callers are the conversations that have made a call in it: its own, its sub-agents' and any that overlapped it.
	Callers   []string `json:"callers,omitempty"`
	HadPrompt bool     `json:"had_prompt,omitempty"`
	// Stopped means that the host has said that the agent stopped.
	Stopped    bool `json:"stopped,omitempty"`
	Overlapped bool `json:"overlapped,omitempty"`
	// Shortfall says why it has no checkpoint, or only one of what git cannot give back.
	Shortfall string `json:"shortfall,omitempty"`
}

// RunFacts is what only a run's entry has.
type RunFacts struct {
	// Held lists the top manifest of every checkpoint that the run has taken, since its journal may name any of them.
	Held []blob.ID `json:"held,omitempty"`
	// CanResume keeps the entry, and all that it names, whatever its age and size.
	CanResume bool `json:"can_resume,omitempty"`
}

// RestoreFacts is what only a restore's entry has.
type RestoreFacts struct {
	// IsWhole means that taking the restore back also removes the files that it made.
	IsWhole bool `json:"whole,omitempty"`
	// Flipped lists the spans whose TakenBack it changed.
	Flipped []SpanRef `json:"flipped,omitempty"`
	// Moved lists what it has moved, since the history had no copy.
	Moved []Move `json:"moved,omitempty"`
}

// Move is a file or a folder that a restore has given another path.
type Move struct {
	From     store.Name `json:"from"`
	To       store.Name `json:"to"`
	Identity string     `json:"identity"`
}

// SpanRef names one span of an entry, and the value that its TakenBack was given.
type SpanRef struct {
	Entry     string `json:"entry"`
	Index     int    `json:"index"`
	TakenBack bool   `json:"taken_back"`
}

// NewEntry begins an entry of the workspace root.
func NewEntry(kind Kind, root, label string) Entry {
	return Entry{
		Kind: kind, Time: time.Now(), Label: label,
		Workspace: store.Name(root), Identity: store.StampOf(root).ID(),
	}
}

// NewID makes an ID that is short enough to type. The same parts give the same ID.
func NewID(parts ...string) string {
	hash := sha256.New()
	for _, part := range parts {
		hash.Write([]byte(part + "\x00"))
	}
	return base32.NewEncoding("0123456789abcdefghjkmnpqrstvwxyz").EncodeToString(hash.Sum(nil)[:5])
}

// Name is how the entry stores an absolute path.
func (e *Entry) Name(path string) store.Name {
	if name, isInside := workspace.Relative(string(e.Workspace), path); isInside {
		return store.Name(name)
	}
	return store.Name(path)
}

// Place is the absolute path for a name that the entry has stored.
func (e *Entry) Place(name store.Name) string {
	if filepath.IsAbs(string(name)) {
		return string(name)
	}
	return filepath.Join(string(e.Workspace), filepath.FromSlash(string(name)))
}

// Follow makes the entry one of the workspace root, if that is the folder in which it was made under another path.
func (e *Entry) Follow(root, identity string) {
	if identity != "" && e.Identity == identity {
		e.Workspace = store.Name(root)
	}
}

// OpenSpan returns the span of a turn that has not ended, or nil.
func (e *Entry) OpenSpan() *Span {
	if n := len(e.Spans); e.Kind == Turn && n > 0 && e.Spans[n-1].After.IsZero() {
		return &e.Spans[n-1]
	}
	return nil
}

// Checkpoints lists the top manifests of all the checkpoints that the entry names.
func (e *Entry) Checkpoints() []blob.ID {
	roots := append([]blob.ID{}, e.Run.Held...)
	for _, span := range e.Spans {
		roots = append(roots, span.Before.Root, span.After.Root)
	}
	return roots
}

// Contents lists the contents that the entry names itself, and not by way of a checkpoint.
func (e *Entry) Contents() (nodes []tree.Node) {
	for _, f := range e.Files {
		if f.Kind.HasContent() {
			nodes = append(nodes, f.Node)
		}
	}
	for _, c := range e.Commits {
		if c.Pack.Kind == tree.File {
			nodes = append(nodes, c.Pack)
		}
	}
	return nodes
}
