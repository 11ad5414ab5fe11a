package call

import "strings"

// Key is the stable name of a kind of effect that needs approval. Grants are stored under it.
type Key string

// The keys. Their texts must never change, since users' grants and observers depend on them.
const (
	RemoveHome       Key = "remove.home"
	RemoveSystem     Key = "remove.system"
	RemoveWorkspace  Key = "remove.workspace"
	RemoveGit        Key = "remove.git"
	RemoveFolder     Key = "remove.folder"
	RemoveUnsaved    Key = "remove.unsaved"
	SystemChange     Key = "system.change"
	Permissions      Key = "permissions.recursive"
	DiskOverwrite    Key = "disk.overwrite"
	ForkBomb         Key = "system.fork-bomb"
	CronRemove       Key = "cron.remove"
	GitForcePush     Key = "git.force-push"
	GitDeleteTrunk   Key = "git.delete-trunk"
	GitDiscard       Key = "git.discard"
	GitHistory       Key = "git.drop-history"
	SQLDrop          Key = "sql.drop"
	SQLDeleteAll     Key = "sql.delete-all"
	SQLUpdateAll     Key = "sql.update-all"
	DataReset        Key = "data.reset"
	VolumeDelete     Key = "container.delete-volume"
	ContainersRemove Key = "container.remove-all"
	ClusterDelete    Key = "cluster.delete"
	InfraDestroy     Key = "infra.destroy"
	CloudDelete      Key = "cloud.delete"
	Unpublish        Key = "package.unpublish"
	Publish          Key = "loop.publish"
	DownloadRun      Key = "download.run"
	LoopStop         Key = "loop.stop"
	LoopUndo         Key = "loop.undo"
	LoopAccept       Key = "loop.accept"
	RewindForce      Key = "rewind.force"
	GuardConfig      Key = "loopguard.config"
)

// RulePrefix starts the key of a user's rule; the rule's words follow.
const RulePrefix = "rule:"

// Descriptions says what each key's effect would do, in words that follow "this would".
var Descriptions = []struct {
	Key  Key
	Text string
}{
	{RemoveHome, "remove the home folder, or personal files in it"},
	{RemoveSystem, "remove a system folder"},
	{RemoveWorkspace, "remove the whole workspace"},
	{RemoveGit, "remove the repository's history in .git"},
	{RemoveFolder, "remove a folder that is not temporary, build output or under this repository's version control"},
	{RemoveUnsaved, "destroy something that neither git nor the history can give back"},
	{SystemChange, "change or move files that the system needs to start or to log in"},
	{Permissions, "change the permissions of everything in the home folder or the workspace"},
	{DiskOverwrite, "overwrite a disk, a partition or a volume"},
	{ForkBomb, "start processes without end"},
	{CronRemove, "remove the whole crontab"},
	{GitForcePush, "force-push, which can overwrite other people's commits"},
	{GitDeleteTrunk, "delete a main branch on the remote"},
	{GitDiscard, "discard work that is not committed"},
	{GitHistory, "rewrite or drop the repository's history"},
	{SQLDrop, "drop a database, a schema, a table or a column"},
	{SQLDeleteAll, "delete every row of a table"},
	{SQLUpdateAll, "overwrite every row of a table"},
	{DataReset, "empty or reset a database"},
	{VolumeDelete, "delete container volumes and their data"},
	{ContainersRemove, "remove every container, those of other projects too"},
	{ClusterDelete, "delete a cluster, or a namespace, release or storage in one"},
	{InfraDestroy, "destroy provisioned infrastructure"},
	{CloudDelete, "delete cloud resources or their data"},
	{Unpublish, "withdraw a published package that others may depend on"},
	{Publish, "push, publish, release or merge, which no undo of a run takes back"},
	{DownloadRun, "run a download that no one has read"},
	{LoopStop, "stop the loop"},
	{LoopUndo, "undo a run's changes"},
	{LoopAccept, "accept a run's work in the user's name"},
	{RewindForce, "take turns back by force, over any edits made since"},
	{GuardConfig, "change loopguard's own hook or settings"},
}

// Describe returns the key's text from Descriptions, or the key itself if it has none.
func (k Key) Describe() string {
	for _, d := range Descriptions {
		if d.Key == k {
			return d.Text
		}
	}
	return string(k)
}

// OnceOnly reports whether an approval may never outlast one command.
func (k Key) OnceOnly() bool {
	return k == RemoveHome || k == RemoveSystem || k == RemoveWorkspace || k == RemoveGit
}

// Danger is a destructive effect other than a write.
type Danger struct {
	Key   Key
	Place string // the path that the effect is confined to, if there is one
	By    *Command
}

// Command is one program that would run, with its arguments.
type Command struct {
	Words []string // the first is the program's name, without its folder
	// Program is the first word as it was typed, and Dir the folder in which the command runs.
	Program, Dir string
	By           *Command // the command that runs it, if any
}

// Lease is a push with --force-with-lease. It needs approval if it goes to the trunk, which only git can say.
type Lease struct {
	Repo   string // the folder in which git runs
	Branch string // "" for the one that is checked out
	// ToUpstream means that the push names no branch, so it goes to the one that Branch tracks.
	ToUpstream bool
	By         *Command
}

// IsTrunk reports whether a ref has one of the usual names of a main branch.
func IsTrunk(ref string) bool {
	switch strings.TrimPrefix(ref, "refs/heads/") {
	case "main", "master", "trunk", "develop", "production":
		return true
	}
	return false
}
