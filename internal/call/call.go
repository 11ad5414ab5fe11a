// Package call is the vocabulary that hosts, analysers and guards share:
// a Call comes in, is reduced to Effects, and gets a Verdict.
package call

import (
	"cmp"
	"os"
	"strings"
	"time"
)

// Skill is the name of the skill whose invocation arms the delegation guard.
const Skill = "multi-agent-mux-loop"

// The environment that run_loop gives each of its children.
const (
	EnvRun   = "LOOPGUARD_RUN"
	EnvRole  = "LOOPGUARD_ROLE"
	EnvRound = "LOOPGUARD_ROUND"
	// The rest are for a task of a backlog: its number, its worktree, the user's workspace, and the file of its list.
	EnvItem     = "LOOPGUARD_ITEM"
	EnvWorktree = "LOOPGUARD_WORKTREE"
	EnvOrigin   = "LOOPGUARD_ORIGIN"
	EnvList     = "LOOPGUARD_LIST"
)

// ciPrefix is the only prefix whose variables Gemini CLI hands to its hooks when it runs in CI.
const ciPrefix = "GEMINI_CLI_"

// RoleEnv returns the variables that tell the hooks of a loop's child which run, role and round it has.
func RoleEnv(run string, role Role, round string) []string {
	return withCICopies(EnvRun+"="+run, EnvRole+"="+string(role), EnvRound+"="+round)
}

// TaskEnv returns the variables that a task of a backlog sets in addition to those of RoleEnv.
func TaskEnv(item, worktree, origin, list string) []string {
	return withCICopies(EnvItem+"="+item, EnvWorktree+"="+worktree, EnvOrigin+"="+origin, EnvList+"="+list)
}

// withCICopies adds a copy of each NAME=VALUE under ciPrefix, so that every host passes it on to its hooks.
func withCICopies(pairs ...string) []string {
	for _, pair := range pairs {
		pairs = append(pairs, ciPrefix+pair)
	}
	return pairs
}

// RoleVariables lists the name of every variable that RoleEnv and TaskEnv set.
func RoleVariables() []string {
	names := append(RoleEnv("", "", ""), TaskEnv("", "", "", "")...)
	for i := range names {
		names[i] = strings.TrimSuffix(names[i], "=")
	}
	return names
}

// Getenv reads one of the variables that run_loop gives its children, under either of its names.
func Getenv(name string) string { return cmp.Or(os.Getenv(name), os.Getenv(ciPrefix+name)) }

// Role is what a child process was started to do.
type Role string

// Of the roles, only Worker may change the workspace.
const (
	Planner  Role = "planner"
	Worker   Role = "worker"
	Reviewer Role = "reviewer"
	Verify   Role = "verify"
	Guardian Role = "guardian"
)

// Event is the moment at which the host ran the hook.
type Event int

// Ignored stands for every event that loopguard has no use for.
const (
	Ignored Event = iota
	BeforeTool
	AfterTool
	Prompt
	Stop // the agent has finished its turn
)

// Call is one hook payload, in no host's dialect.
type Call struct {
	Event      Event
	EventName  string // as the host spelt it
	Tool       string
	ID         string // the host's id for this tool call
	Session    string
	Transcript string
	Dir        string   // where relative paths start
	Workspaces []string // the folders that the host has open
	OwnDirs    []string // the host's plan, memory and artifact folders, as globs
	Actions    []Action
	// Message is what the user last typed, where the payload carries it.
	Message *Message
	// LoadsSkill is the host's time, if this call loads the Skill in a way that the user may have asked for.
	LoadsSkill time.Time
	Asking     Asking
	SubAgent   bool   // the payload shows that a sub-agent made the call
	Agent      string // the sub-agent's id, where it shares its parent's Session
	// IsMCP is set for a tool of an MCP server, which may change files even if it has no Actions.
	IsMCP bool
	// Result is what the tool gave, with its exit status where the host tells that.
	Result string
	// Waited is set for a tool that waits for a job, another agent or the user.
	Waited bool
	// KeepsDir means that the host keeps one shell, and that Dir is only where that shell began.
	// MovesDir means that a cd in this call stays in effect for later calls.
	KeepsDir, MovesDir bool
	// CannotWait means that the host would give up on a hook that waits for an answer, and run the call.
	CannotWait bool
	// TakesNote is set when the model would see a note that is given in reply.
	TakesNote bool
	// SilentPass is set when the host would read its usual pass as a grant.
	SilentPass bool
}

// Asking is what is known of how a host treats an "ask" reply.
type Asking int

// The ways in which hosts treat it.
const (
	NeverAsk    Asking = iota // the host is never sent an ask
	AskIfChosen               // the host is sent one only if the user has chosen its prompt as the surface
	AskIsSafe                 // the host shows a prompt in its UI, and denies the call when headless
)

// ActionKind says how to read an Action's text.
type ActionKind int

// The kinds of action, each with what its Text holds.
const (
	Edit     ActionKind = iota + 1 // a path, or nothing when the call names none
	Patch                          // a patch that names its files
	Shell                          // shell text
	Python                         // Python source
	Schedule                       // the prompt of a job that runs later
	SQL                            // statements
)

// Dialect is the language of shell text.
type Dialect int

// Native is for a host that uses its system's own shell: PowerShell on Windows, and a POSIX shell elsewhere.
const (
	POSIX Dialect = iota
	PowerShell
	Native
)

// Action is one thing that a tool call asks for.
type Action struct {
	Kind    ActionKind
	Text    string
	Dialect Dialect // Shell: the language of the text
	Dir     string  // Shell: the folder to run in, if not the call's
	Script  string  // Schedule: the file that the job runs
	Op      Op      // Edit: what the tool does to the file; by default, Modify
	Content string  // Edit: the tool's arguments, so that an approval covers that edit and no other
}

// Message is one message that the user typed.
type Message struct {
	// Text is the message as the model gets it, which may be an expansion of what was typed.
	Text    string
	Invokes bool      // it invokes the Skill
	Time    time.Time // zero when the source gives none
	// Repeated is set when the host sends the same message again with later calls.
	Repeated bool
	// Turn is the host's id for the turn, and Submitted the line as a person sent it, where the host gives those.
	Turn, Submitted string
}
