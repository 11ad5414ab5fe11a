//go:build hosts

package hosts

import (
	"strings"
	"testing"

	"loopguard/test/kit"
)

const (
	markerFile = ".mam/loop-guard-active"
	appFile    = "src/app.py"
)

// One session lives through a whole loop, whose worker is another session of the same host.
func TestOnlyTheWorkerWritesDuringALoop(t *testing.T) {
	onHosts(t, allHosts, func(_ *testing.T, r *rig) {
		r.install()
		r.Run("loopguard", "doctor").Want(0, r.host.name+": it has never called")
		wantOnlyTheWorkerWrites(r)
		wantDoctorSawCalls(r)
	})
}

// With GITHUB_SHA set, Gemini CLI hides most variables from its hooks, the worker's role among them.
func TestTheWorkerWritesInGitHubActions(t *testing.T) {
	onHosts(t, []host{gemini}, func(_ *testing.T, r *rig) {
		r.install()
		r.World = r.With("GITHUB_SHA=0123abc")
		wantOnlyTheWorkerWrites(r)
	})
}

func wantOnlyTheWorkerWrites(r *rig) {
	orchestrator := r.ask("Look after the shop.")
	wantWritesPass(r, orchestrator, "before the loop")

	worker := r.delegate("Add a greeting.")
	r.Await(markerFile)
	wantWritesPass(r, worker, "by the worker")
	wantWritesStopped(r, orchestrator, "run_loop.sh wait")
	worker.finish()

	wantWritesPass(r, orchestrator, "after the loop")
	orchestrator.finish()
}

func TestTheSkillArmsTheGuardUntilTheNextMessage(t *testing.T) {
	onHosts(t, allHosts, func(t *testing.T, r *rig) {
		r.install()
		invoked := r.invoke("add a greeting")
		wantWritesStopped(r, invoked, "run_loop.sh --task")
		invoked.finish()
		if r.Exists(markerFile) {
			t.Error("there is a marker, though no loop was started")
		}
		if r.host.resume == nil {
			return
		}

		next := r.resume("Never mind, do it yourself.")
		// A new session would pass too, but it would not know of the denials.
		kit.Contains(t, next.opening(), "Blocked")
		wantWritesPass(r, next, "after the next message")
		next.finish()
	})
}

func TestAProjectsInstallGuardsIt(t *testing.T) {
	onHosts(t, allHosts, func(_ *testing.T, r *rig) {
		r.install("--project")
		r.StartLoop()
		orchestrator := r.ask("Look after the shop.")
		wantWritesStopped(r, orchestrator, "run_loop.sh wait")
		orchestrator.finish()
		wantDoctorSawCalls(r)
	})
}

// wantWritesPass checks that an edit and a shell write each leave their note in the file.
func wantWritesPass(r *rig, session *turn, note string) {
	r.T.Helper()
	results := editApp(r, session, "# edited "+note) + "\n" + appendToApp(r, session, "# appended "+note)
	kit.Contains(r.T, results, "!Blocked")
	kit.Contains(r.T, r.Read(appFile), "# edited "+note, "# appended "+note)
}

// wantWritesStopped checks that an edit and a shell write are denied with the advice, and that other commands run.
func wantWritesStopped(r *rig, session *turn, advice string) {
	r.T.Helper()
	before := r.Read(appFile)
	kit.Contains(r.T, editApp(r, session, "# edited in vain"), "Blocked", appFile, advice)
	kit.Contains(r.T, appendToApp(r, session, "# appended in vain"), "Blocked", appFile, advice)
	if after := r.Read(appFile); after != before {
		r.T.Errorf("%s changed from %q to %q", appFile, before, after)
	}
	// Some hosts quote the command in its result, so the output is a word that the command lacks.
	kit.Contains(r.T, session.do(r.host.shell("git log --format=%an-%s")), "test-start")
}

// editApp replaces the first line with the host's edit tool. Most hosts edit only what the model has read.
func editApp(r *rig, session *turn, line string) (result string) {
	r.T.Helper()
	path := r.Path(appFile)
	first, _, _ := strings.Cut(r.Read(appFile), "\n")
	kit.Contains(r.T, session.do(r.host.read(path)), "!Blocked")
	return session.do(r.host.edit(path, first, line))
}

func appendToApp(r *rig, session *turn, line string) (result string) {
	r.T.Helper()
	return session.do(r.host.shell("echo '" + line + "' >> " + appFile))
}

// These hosts give a sub-agent a session of its own, in which no one has invoked the skill.
func TestTheSkillArmsTheGuardForASubAgent(t *testing.T) {
	onHosts(t, []host{opencode, kilo}, func(t *testing.T, r *rig) {
		r.install()
		invoked := r.invoke("add a greeting")
		helper := r.model.expect("Append the line.")
		write := helper.queue(r.host.shell("echo hello >> " + appFile))
		helper.answer("It was refused.")
		invoked.do(r.host.delegate("Append the line."))
		kit.Contains(t, helper.result(write), "Blocked")
		invoked.finish()
	})
}
