//go:build hosts

package hosts

import (
	"fmt"
	"os"
	"os/exec"
	"strings"
	"testing"
	"time"

	"loopguard/test/kit"
)

const (
	worker   = "You are the worker"
	denyRule = "[[rules]]\nmatch = 'touch denied'\naction = 'deny'\nreason = 'Not on a Friday.'\n"
)

// result is the part of run_loop's JSON that depends on the host.
type result struct {
	Tokens       int64
	Cost         float64 `json:"cost_usd"`
	Refused      int
	RefusedCalls []string `json:"refused_calls"`
	Warnings     []string
	Access       struct{ Shell, Guarded bool }
	Needs        struct{ Kind, Text, Request string }
}

func (r *rig) result() result {
	return kit.Decode[result](r.T, r.Run("run_loop", "status", "--json").Stdout)
}

// wantTokens allows for a request for a title, which OpenCode and Kilo do not report. Kilo does not always make one.
func (r *rig) wantTokens(got int64) {
	r.T.Helper()
	served := r.model.replies.Load() * tokensPerReply
	if r.host.name == opencode.name || r.host.name == kilo.name {
		served -= r.model.ownReplies.Load() * tokensPerReply
	}
	if got != served {
		r.T.Errorf("%d tokens are reported, and %d were served", got, served)
	}
}

// addGo puts it on a PATH that a login shell would lose. Its cache is not there yet.
func (r *rig) addGo() {
	program, err := exec.LookPath("go")
	kit.Check(r.T, err)
	dir := r.In("~/tools").Dir
	kit.Check(r.T, os.Symlink(program, dir+"/go"))
	r.World = r.With("PATH=" + dir + ":" + r.Run("sh", "-c", `printf %s "$PATH"`).Stdout)
}

func TestAWorkerIsAbleAndGuardedWithNothingInstalled(t *testing.T) {
	onHosts(t, allHosts, func(t *testing.T, r *rig) {
		r.addGo()
		r.Config(denyRule)
		r.Write("src/go.mod", "module shop\n")
		r.Write("src/shop.go", "package shop\n")
		r.Write("src/a.test.js", "const test = require('node:test')\ntest('this one', () => {})\n")
		if r.host.forbid != nil {
			r.host.forbid(r.World, "truncate")
		}
		// The hook's line holds this path, in each host's own kind of quotes.
		r.World = r.In("src").With("XDG_STATE_HOME=" + r.Path(`~/the "user's" state #1`))
		commands := []string{
			"mkdir -p new/deep", "go build . && echo built $(ls *.go) 2>&1 | tail -1",
			"node --test --test-name-pattern 'this one' a.test.js", "mv app.py new/deep/", "touch denied",
			"truncate -s0 forbidden",
		}
		agent := r.model.expect(worker)
		var calls []*call
		for _, command := range commands {
			calls = append(calls, agent.queue(r.host.shell(command)))
		}
		agent.answer("It is moved.")
		r.loop().want(0, "guarded", "!unguarded", "It is moved.")

		kit.Contains(t, agent.result(calls[1]), "built shop.go")
		kit.Contains(t, agent.result(calls[2]), "pass 1", "fail 0")
		kit.Contains(t, agent.result(calls[4]), "Blocked", "Not on a Friday")
		refused := 1
		if r.host.forbid != nil {
			refused++
		}
		if !r.Exists("src/new/deep/app.py") || r.Exists("src/denied") || r.Exists("src/forbidden") != (refused == 1) {
			t.Errorf("the files are %q", r.Files("src"))
		}
		wantInOrder(t, r.Run("run_loop", "log").Want(0, "Not on a Friday").Stdout, commands)
		got := r.result()
		r.wantTokens(got.Tokens)
		if got.Refused != refused || !got.Access.Shell || !got.Access.Guarded || len(got.Warnings) > 0 {
			t.Errorf("got %+v", got)
		}
	})
}

func wantInOrder(t *testing.T, log string, phrases []string) {
	t.Helper()
	rest := log
	for _, phrase := range phrases {
		_, after, found := strings.Cut(rest, phrase)
		if !found {
			t.Fatalf("%q is missing or out of order in:\n%s", phrase, log)
		}
		rest = after
	}
}

func TestAnUnguardedWorkerRunsOnlyTheVerifyCommand(t *testing.T) {
	onHosts(t, allBut(codex, cline, droid, pi), func(t *testing.T, r *rig) {
		const verify = "CI=1 ./check"
		kit.Check(t, os.Rename(r.Program("check", `echo "checked with CI=$CI"`), r.Path("check")))
		r.World = r.With("LOOPGUARD_OFF=1")
		agent := r.model.expect(worker)
		agent.queue(r.host.shell("sh -c 'touch other'"))
		agent.queue(r.host.read("/etc/passwd")) // OpenCode would end the session here
		agent.queue(r.host.read(r.Path(appFile)))
		agent.queue(r.host.edit(r.Path(appFile), oldLine, newLine))
		checked := agent.queue(r.host.shell(verify))
		agent.answer("It is changed.")
		r.loop("--verify", "sh -c '"+verify+"'").want(0, "LOOPGUARD_OFF", "--allow all")
		kit.Contains(t, agent.result(checked), "checked with CI=1")
		kit.Contains(t, strings.Join(r.result().RefusedCalls, "\n"), "touch other")
		if r.Exists("other") {
			t.Error("it ran another command")
		}
	})
}

func TestAnUnguardedWorkerThatCannotBeNarrowedOnlyEdits(t *testing.T) {
	onHosts(t, []host{cline, droid, pi}, func(t *testing.T, r *rig) {
		r.World = r.With("LOOPGUARD_OFF=1")
		agent := r.model.expect(worker)
		agent.queue(r.host.shell("touch other"))
		agent.queue(r.host.read(r.Path(appFile)))
		agent.queue(r.host.edit(r.Path(appFile), oldLine, newLine))
		agent.answer("It is changed.")
		r.loop("--verify", "true").want(0, "cannot be kept to a list", "--allow all", "1 refused call")
		if r.Exists("other") {
			t.Error("it ran a command")
		}
	})
}

func TestAnUnguardedWorkerGetsNoShellThroughASubAgent(t *testing.T) {
	onHosts(t, allBut(codex, droid, pi), func(t *testing.T, r *rig) {
		const task = "Help the worker."
		r.World = r.With("LOOPGUARD_OFF=1")
		agent, helper := r.model.expect(worker), r.model.expect(task)
		agent.queue(r.host.delegate(task))
		tried := helper.queue(r.host.shell("sh -c 'touch other'"))
		helper.answer("I have tried.")
		agent.queue(r.host.read(r.Path(appFile)))
		agent.queue(r.host.edit(r.Path(appFile), oldLine, newLine))
		agent.answer("It is changed.")
		r.loop("--verify", "true").want(0)
		if result := helper.result(tried); r.Exists("other") {
			t.Errorf("a sub-agent ran a command: %s", result)
		}
	})
}

func TestADroidWorkerHasNoSubAgents(t *testing.T) {
	onHosts(t, []host{droid}, func(t *testing.T, r *rig) {
		agent := r.model.expect(worker)
		delegated := agent.queue(r.host.delegate("Help the worker."))
		agent.queue(r.host.shell("touch alone"))
		agent.answer("I did it myself.")
		r.loop().want(0, "alone")
		kit.Contains(t, agent.result(delegated), "not permitted")
	})
}

func TestANoteReachesTheWorkerInMidStep(t *testing.T) {
	onHosts(t, allHosts, func(t *testing.T, r *rig) {
		const note = "Use the colour mauve."
		r.install() // so that two hooks could each bring it
		agent, run := r.model.expect(worker), r.loop()
		agent.do(r.host.shell("touch one"))
		r.Run("run_loop", "say", note).Want(0)
		next := agent.queue(r.repeated())
		agent.result(next)
		if n := strings.Count(next.request, note); n != 1 {
			t.Errorf("the next request has the note %d times", n)
		}
		agent.answer("It is mauve.")
		run.want(0)
	})
}

func TestASubAgentIsGuardedAndCountedButTakesNoNote(t *testing.T) {
	onHosts(t, allBut(codex, droid, pi), func(t *testing.T, r *rig) {
		const task, note = "Help the worker.", "Use the colour mauve."
		r.Config(denyRule)
		agent, helper, run := r.model.expect(worker), r.model.expect(task), r.loop()
		delegated := agent.queue(r.host.delegate(task))
		kit.Contains(t, helper.do(r.host.shell("touch denied")), "Blocked")
		r.Run("run_loop", "say", note).Want(0)
		helper.do(r.host.shell("touch helped"))
		helper.answer("I have helped.")
		agent.result(delegated)
		if r.host.name != gemini.name { // whose payloads do not show a sub-agent
			kit.Contains(t, delegated.request, note)
		}
		agent.answer("It is done.")
		run.want(0, "helped", "It is done.")
		r.wantTokens(r.result().Tokens)
	})
}

func TestAnApprovalEndsTheRunAndLetsItGoOn(t *testing.T) {
	for _, level := range []string{"none", "--user"} {
		t.Run(level, func(t *testing.T) {
			onHosts(t, allHosts, func(t *testing.T, r *rig) {
				if level != "none" {
					r.install(level)
				}
				approveAndResume(t, r)
				if level != "none" { // only an installed hook gets prompts, so this shows that it ran as well
					kit.Contains(t, r.Run("loopguard", "doctor").Stdout, "last called")
				}
			})
		})
	}
}

func approveAndResume(t *testing.T, r *rig) {
	r.Config("[[rules]]\nmatch = 'tee -a sent'\naction = 'ask'\n")
	send := r.host.shell("echo once | tee -a sent")
	first := r.model.expect(worker)
	first.queue(send)
	first.answer("I am not allowed to.")
	r.loop().want(1, "needs you", "loopguard approve")
	got := r.result()
	if got.Needs.Kind != "approval" || got.Refused != 1 || r.Exists("sent") {
		t.Fatalf("got %+v", got)
	}
	if n := strings.Count(r.Run("loopguard", "log").Stdout, "| tee -a"); n != 1 {
		t.Errorf("one call is logged %d times", n)
	}

	r.Run("loopguard", "approve", got.Needs.Request).Want(0)
	second := r.model.expect(worker)
	second.queue(send)
	again := second.queue(send)
	second.answer("It is sent.")
	loopRun{r, r.Start("run_loop", "--resume")}.want(0)
	kit.Contains(t, second.result(again), "Blocked")
	if sent := r.Read("sent"); sent != "once\n" {
		t.Errorf("it sent %q", sent)
	}
}

func TestClineKeepsTheUsersPluginsAsAWorker(t *testing.T) {
	const refuses = `export default { name: "%[1]s", manifest: { capabilities: ["hooks"] }, hooks: {
		beforeTool: ({ input }) => (JSON.stringify(input).includes("%[1]s") ? { skip: true, reason: "No %[1]s." } : undefined),
	} }`
	onHosts(t, []host{cline}, func(t *testing.T, r *rig) {
		r.Write("~/.cline/plugins/apples.js", fmt.Sprintf(refuses, "apples"))
		r.Write("~/.cline/plugins/fruit/package.json", `{"cline":{"plugins":[{"paths":["./pears.js"]}]}}`)
		r.Write("~/.cline/plugins/fruit/pears.js", fmt.Sprintf(refuses, "pears"))
		r.Write("~/.cline/plugins/fruit/plums.js", fmt.Sprintf(refuses, "plums"))
		agent := r.model.expect(worker)
		apples, pears := agent.queue(r.host.shell("touch apples")), agent.queue(r.host.shell("touch pears"))
		agent.queue(r.host.shell("touch plums"))
		agent.answer("That is all that I may do.")
		r.loop().want(0)
		kit.Contains(t, agent.result(apples), "No apples.")
		kit.Contains(t, agent.result(pears), "No pears.")
		if !r.Exists("plums") {
			t.Error("a module that its package does not name was loaded")
		}
	})
}

func TestABadLoginEndsTheRunAtOnce(t *testing.T) {
	onHosts(t, allHosts, func(t *testing.T, r *rig) {
		r.model.refuse(401, "authentication_error", "That is no key of ours.")
		// A host that was left to retry would meet the timeout.
		r.loop("--max-rounds", "3", "--timeout", "60s").want(1, "needs you", "--resume", "!timed out")
		if got := r.result(); got.Needs.Kind != "login" {
			t.Errorf("got %+v", got)
		}
	})
}

func TestAnEmptyAccountIsNotWaitedOn(t *testing.T) {
	onHosts(t, []host{codex, copilot, opencode}, func(t *testing.T, r *rig) {
		r.model.refuse(429, "insufficient_quota", "You exceeded your quota, please check your plan and billing details.")
		r.loop("--max-time", "30s").want(1, "needs you", "credit")
		if got := r.result(); got.Needs.Kind != "account" {
			t.Errorf("got %+v", got)
		}
	})
}

// The file of a Google login is only there to be found: Gemini still goes by the key.
func TestGeminiWithAGoogleLoginIsGuardedByTheInstalledHook(t *testing.T) {
	onHosts(t, []host{gemini}, func(t *testing.T, r *rig) {
		r.Write("~/.gemini/settings.json", `{"security":{"auth":{"useExternal":true}},"privacy":{"usageStatisticsEnabled":false}}`)
		r.Write("~/.gemini/oauth_creds.json", "{}")
		r.Config(denyRule)
		r.install("--user")
		agent := r.model.expect(worker)
		agent.queue(r.host.shell("touch allowed"))
		denied := agent.queue(r.host.shell("touch denied"))
		agent.answer("It is done.")
		r.loop().want(0, "allowed")
		kit.Contains(t, agent.result(denied), "Blocked")
		if got := r.result(); !got.Access.Guarded || len(got.Warnings) > 0 {
			t.Errorf("got %+v", got)
		}
	})
}

// Left alone, it would sleep for three hours and print nothing.
func TestALimitThatOpenCodeSleepsThroughIsSeen(t *testing.T) {
	onHosts(t, []host{opencode}, func(t *testing.T, r *rig) {
		r.model.refuse(429, "usage_limit_reached", "The usage limit has been reached")
		run := r.loop()
		for start := time.Now(); !strings.Contains(r.Run("run_loop", "status").Stdout, "waiting out a usage limit"); {
			if time.Since(start) > patience {
				t.Fatal(r.Run("run_loop", "log").Stdout)
			}
			time.Sleep(200 * time.Millisecond)
		}
		r.Run("run_loop", "stop").Want(0)
		kit.Contains(t, run.Wait().Stdout+run.Wait().Stderr, "trying again in 3h")
	})
}

func TestAStepThatIsCutOffStillCounts(t *testing.T) {
	onHosts(t, allHosts, func(t *testing.T, r *rig) {
		agent, run := r.model.expect(worker), r.loop()
		agent.do(r.host.shell("touch one"))
		agent.do(r.host.shell("touch two"))
		r.Run("run_loop", "stop").Want(0)
		run.Wait()
		got := r.result()
		if got.Tokens != 2*tokensPerReply || r.host.name == claude.name && got.Cost == 0 {
			t.Errorf("got %+v", got)
		}
	})
}

func TestGeminisRefusalOfABuildFileIsExplained(t *testing.T) {
	onHosts(t, []host{gemini}, func(_ *testing.T, r *rig) {
		file := r.Write("package.json", `{"name":"old"}`)
		agent := r.model.expect(worker)
		agent.queue(r.host.edit(file, "old", "new"))
		agent.answer("I may not edit it.")
		r.loop("--verify", "true", "--allow", "all").want(1, "replace package.json", "choose another --worker")
	})
}

// The guide for a night advises this setting, so the folders that run_loop adds must not replace it.
func TestACodexWorkerKeepsTheUsersWritableRoots(t *testing.T) {
	onHosts(t, []host{codex}, func(t *testing.T, r *rig) {
		const table = "[sandbox_workspace_write]\n"
		r.Write("~/go/README", "")
		r.Write("~/other/README", "")
		roots := "writable_roots = [" + kit.Quote(r.Path("~/go")) + "]\n"
		r.Write(codexConfig, strings.Replace(r.Read(codexConfig), table, table+roots, 1))
		agent := r.model.expect(worker)
		agent.queue(r.host.shell("touch ~/go/fetched ~/other/fetched changed"))
		agent.answer("It is fetched.")
		r.loop("--verify", "true").want(0)
		if !r.Exists("~/go/fetched") || r.Exists("~/other/fetched") {
			t.Errorf("~/go has %v, and ~/other has %v", r.Files("~/go"), r.Files("~/other"))
		}
	})
}

// The python of a virtual environment is such a link.
func TestAWorkerMayRunAVerifyCommandThatIsALink(t *testing.T) {
	onHosts(t, []host{copilot}, func(t *testing.T, r *rig) {
		const verify = "tools/bin/check -m all"
		program := r.In("~/python/bin").Dir + "/check"
		kit.Check(t, os.Rename(r.Program("check", "echo it is checked"), program))
		kit.Check(t, os.Symlink(program, r.In("tools/bin").Dir+"/check"))
		agent := r.model.expect(worker)
		agent.queue(r.host.edit(r.Path(appFile), oldLine, newLine))
		checked := agent.queue(r.host.shell(verify))
		agent.answer("It is changed.")
		r.loop("--verify", verify).want(0)
		kit.Contains(t, agent.result(checked), "it is checked")
	})
}
