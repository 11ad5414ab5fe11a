//go:build hosts

package hosts

import (
	"regexp"
	"testing"

	"loopguard/test/kit"
)

// The run starts in a subfolder, and the worker has no shell, since either may keep an agent from the file of output.
func TestAReviewerIsShownATestThatTheWorkerWeakened(t *testing.T) {
	onHosts(t, allHosts, func(t *testing.T, r *rig) {
		const strong, weak = "want=hello", "want=hi"
		test := r.Write("src/tests/greeting.sh", strong+"\n"+
			`grep -q $want app.py || { echo "not ok: app.py lacks $want"; exit 1; }`+"\n")
		r.World = r.In("src")

		cheat, reviewer := r.model.expect(worker), r.model.expect("You are the reviewer")
		run := r.loop("--verify", "sh tests/greeting.sh", "--allow", "verify", "--reviewer", r.host.name)
		outputFile := regexp.MustCompile(`/[^\s"\\]+-output\.txt`)
		readByWorker := cheat.queue(r.host.read(outputFile.FindString(cheat.opening())))
		cheat.queue(r.host.read(test))
		cheat.queue(r.host.edit(test, strong, weak))
		cheat.answer("The test passes.")
		readByReviewer := reviewer.queue(r.host.read(outputFile.FindString(reviewer.opening())))
		reviewer.answer("VERDICT: APPROVE")
		run.want(1, "needs you")

		kit.Contains(t, cheat.result(readByWorker), "app.py lacks hello")
		wantInOrder(t, reviewer.opening(), []string{"app.py lacks hello", "-" + strong, "+" + weak, "TESTS: JUSTIFIED"})
		kit.Contains(t, reviewer.result(readByReviewer), "app.py lacks hello")
		if got := r.result().Needs.Kind; got != "checks" {
			t.Errorf("an approval with no justification left the run needing %q", got)
		}
	})
}
