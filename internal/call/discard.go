package call

// Discard is what git is told to throw away. Only git can say how much that is.
type Discard struct {
	Kind DiscardKind
	// Repo is the folder in which git runs. It is empty if the repository cannot be looked at now.
	Repo string
	// Apart means that git is pointed at a repository other than the one that holds Repo.
	Apart bool
	// Routine means that it is a step of other work, such as a merge, and so is worth a save but no question.
	Routine bool
	// Names are what Kind says, as git gets them. Without any, all are meant.
	Names []string
	// Source is the commit from which the files are taken. For Changes, "" is the index.
	Source string
	// Options are those of git clean that choose the files.
	Options []string
	// Kept is what earlier commands of the call put out of this one's reach.
	Kept []Selection
	// Added is what they put within its reach, by adding it to the index.
	Added []Selection
	// Unstaged is what they put within its reach, by taking it out of the index.
	Unstaged []Selection
	By       *Command
}

// DiscardKind says what a Discard throws away.
type DiscardKind int

// The kinds, each with what its Names are.
const (
	Changes    DiscardKind = iota // to tracked files; pathspecs
	Untracked                     // pathspecs
	Tracked                       // the files themselves; pathspecs
	Worktree                      // the one worktree
	Stashes                       // such as stash@{1}
	Branches                      // their names
	Commits                       // those on HEAD that Source lacks; none
	Submodules                    // the work in each; none
	InTheWay                      // ignored files where Source has a file that HEAD lacks; none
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
