package call

// Discard is what git is told to throw away. Only git can say how much that is.
type Discard struct {
	Kind DiscardKind
	// Repo is the folder in which git runs. It is empty if the repository cannot be looked at now.
	Repo string
	// Apart means that git is pointed at a repository other than the one that holds Repo.
	Apart bool
	// Routine means that the discard is a step of other work, such as a merge. It gets a save, but needs no approval.
	Routine bool
	// Names are the pathspecs, stashes or branches, as git gets them; see DiscardKind. Without any, all are meant.
	Names []string
	// Source is the commit from which the files are taken. For Changes, "" is the index.
	Source string
	// Options are those of git clean that choose the files.
	Options []string
	// Kept is the files that earlier commands of the same call have made safe, as a commit or a stash does.
	Kept []Selection
	// Added is the files that earlier commands have exposed to this discard by adding them to the index.
	Added []Selection
	// Unstaged is the files that earlier commands have exposed by taking them out of the index.
	Unstaged []Selection
	By       *Command
}

// DiscardKind says what a Discard throws away.
type DiscardKind int

// The kinds. Each comment says what is thrown away, and what the Discard's Names are.
const (
	Changes    DiscardKind = iota // changes to tracked files; Names are pathspecs
	Untracked                     // untracked files; Names are pathspecs
	Tracked                       // the tracked files themselves; Names are pathspecs
	Worktree                      // a linked worktree, which is the one name
	Stashes                       // stashes, with Names such as stash@{1}
	Branches                      // the branches in Names
	Commits                       // the commits on HEAD that Source lacks; no Names
	Submodules                    // the work in each submodule; no Names
	InTheWay                      // ignored files where Source has a file that HEAD lacks; no Names
)

// Selection is the files that a command such as git add, commit or stash takes.
type Selection struct {
	States FileStates
	Dir    string   // where git runs
	Paths  []string // pathspecs; without any, the whole repository
}

// FileStates is a set of the states in which a file differs from the last commit.
type FileStates uint8

// A Staged file has all its changes in the index, and an Unstaged one does not.
const (
	Staged FileStates = 1 << iota
	Unstaged
	New
	Excluded // by an ignore rule
)
