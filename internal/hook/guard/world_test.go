package guard

import (
	"path"
	"slices"
	"strings"
	"testing"

	"loopguard/internal/call"
	"loopguard/internal/config"
	"loopguard/internal/sys/proc"
	"loopguard/internal/workspace"
	"loopguard/internal/workspace/stake"
)

const (
	home = "/home/dev"
	shop = home + "/code/shop"
)

// world is all the facts, made up. Its zero value is a quiet git workspace at shop.
type world struct {
	run          string
	role         call.Role
	loop         *Loop
	config       config.Config
	gateway      Gateway
	services     []call.Service
	lost         []string
	repositories []stake.Repository
}

func (w world) facts() Facts {
	return Facts{Role: w.role, Place: w, Settings: w, Disk: w, Stakes: w, Loops: w, System: w, Repeats: w}
}

func (w world) Caller() Caller {
	own := []string{"~/.agent/plans", ".agent/memory"}
	site := workspace.Site{Home: home, Temp: "/tmp", Roots: []string{shop}}
	return Caller{Site: site, Run: w.run, Role: w.role, OwnDirs: own}
}

func (world) IsScratch(name string) bool                   { return path.Base(name) == "node_modules" }
func (w world) Lost(d *call.Discard) ([]string, bool)      { return w.lost, d.Repo != "" }
func (world) GoesToTrunk(call.Lease) bool                  { return false }
func (w world) IsSource(name string) bool                  { return !w.IsScratch(name) }
func (w world) Repositories(call.Write) []stake.Repository { return w.repositories }

func (world) Resolve(write call.Write) string  { return path.Clean(write.Path) }
func (w world) Config() *config.Config         { return &w.config }
func (w world) ConfigOf(string) *config.Config { return &w.config }
func (world) InRepository(name string) bool    { return workspace.Contains(shop, name) }
func (world) IsDir(string) bool                { return false }
func (world) HoldsFiles(dir string) bool       { return path.Base(dir) != "empty" }
func (world) IsOwnFile(write call.Write) bool {
	return strings.Contains(write.Path, "/state/loopguard/")
}
func (world) ConfiguresGuard(w call.Write) bool { return strings.HasSuffix(w.Path, "/settings.json") }
func (world) UID(user string) (int, bool)       { return 1000, user == "dev" }
func (w world) OwnServices() []call.Service     { return slices.Clone(w.services) }
func (w world) Gateway() Gateway                { return w.gateway }
func (w world) Ancestors() []proc.Described     { return w.AllProcesses()[:1] }

func (w world) Governing(name string) (Loop, bool) {
	if w.loop == nil {
		return Loop{}, false
	}
	return *w.loop, workspace.Contains(w.loop.Root, name)
}

// AllProcesses is the host, and a newer process of the same name.
func (world) AllProcesses() []proc.Described {
	return []proc.Described{
		{Process: proc.Process{PID: 40, Group: 4, UID: 1000, Name: "node"}, CommandLine: "node /opt/agent.js --key=secret"},
		{Process: proc.Process{PID: 50, Group: 5, UID: 1000, Name: "node"}, CommandLine: "node vite"},
	}
}

// verdictTest is one row of a guard's table. An empty rule means a pass.
type verdictTest struct {
	name    string
	world   world
	effects call.Effects
	rule    string
}

func checkVerdicts(t *testing.T, decision call.Decision, tests []verdictTest) {
	t.Helper()
	for _, test := range tests {
		want := decision
		if test.rule == "" {
			want = call.Pass
		}
		got := Judge(&test.effects, test.world.facts())
		if got.Decision != want || got.Rule != test.rule {
			t.Errorf("%s: got %q by %q, want %q by %q", test.name, got.Decision, got.Rule, want, test.rule)
		}
		if got.Decision == call.Deny && !strings.HasPrefix(got.Reason, "Blocked: ") {
			t.Errorf("%s: the reason is %q", test.name, got.Reason)
		}
	}
}

func (world) DenialReason(*call.Effects) string { return "" }
