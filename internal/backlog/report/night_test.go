package report

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"loopguard/internal/agent"
	"loopguard/internal/loop/journal"
	"loopguard/internal/workspace/runs"
)

// This file makes up backlogs, as records and commits, since no test can wait for a real night.

func TestMain(m *testing.M) {
	home, err := os.MkdirTemp("", "lg-home")
	if err != nil {
		panic(err)
	}
	defer os.RemoveAll(home)
	os.Setenv("HOME", home)
	os.Setenv("GIT_CONFIG_NOSYSTEM", "1")
	for _, name := range []string{"XDG_STATE_HOME", "XDG_DATA_HOME", "XDG_CONFIG_HOME"} {
		os.Unsetenv(name)
	}
	time.Local = time.UTC
	m.Run()
}

var evening = time.Date(2026, 12, 14, 22, 40, 0, 0, time.UTC)

// madeUp is one task of a made-up backlog.
type madeUp struct {
	journal.Task
	asked string
	// start counts minutes from the evening. Each step is a letter of stepKinds, its minutes, and "!" if it failed. The
	// letter z is a wait, and L is work that meets a usage limit.
	start int
	steps string
	// review and printed are the output of its reviews, and of its failed commands.
	review, printed string
	// files has the new content of each file that it changes.
	files map[string]string
}

var stepKinds = map[byte]journal.Kind{
	's': journal.Setup, 'b': journal.Baseline, 'w': journal.Work, 'L': journal.Work, 'v': journal.Verify,
	'c': journal.Recheck, 'r': journal.Review, 'm': journal.Merge, 'l': journal.Landing,
}

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// makeNight stores a backlog in a new repository, whose first commit has the files in base.
func makeNight(t testing.TB, base map[string]string, tasks []madeUp) *journal.Run {
	t.Helper()
	root := t.TempDir()
	commits := commitAll(t, root, base, tasks)
	const id = "20261214-224000-kqtm"
	r := &journal.Run{
		ID: id, Root: root, Home: runs.Home(t.TempDir()), Status: journal.Failed, Started: evening,
		Backlog: &journal.Backlog{Branch: "loop/" + id, Base: commits[0], Parallel: 3},
		Options: journal.Options{
			Task: "tasks", Worker: "claude", Reviewers: []string{"codex"}, Verify: "npm test",
			MaxRounds: 3, Timeout: time.Hour, MaxTime: 8 * time.Hour,
		},
	}
	tip := commits[0]
	for i, task := range tasks {
		item := journal.Item{Task: task.Task, Text: task.Title + "\n" + task.asked}
		item.Item = i + 1
		own := &journal.Run{ID: r.ItemID(i + 1), Home: r.ItemHome(i + 1), Status: journal.Done, Options: r.Options}
		own.AsTask = &journal.TaskState{Backlog: id, Item: i + 1, Base: tip, SavedWork: commits[i+1]}
		own.Steps = task.makeSteps()
		if item.Status == journal.Done {
			item.Commit, tip = commits[i+1], commits[i+1]
		}
		if len(own.Steps) > 0 {
			check(t, own.Save())
			last := own.Steps[len(own.Steps)-1]
			item.Rounds, item.Seconds = own.Rounds(), last.Started.Add(last.Took).Sub(own.Steps[0].Started).Seconds()
			item.Cost, _ = own.Usage()
			r.Spent = max(r.Spent, last.Started.Add(last.Took).Sub(evening))
		}
		r.Backlog.Items = append(r.Backlog.Items, item)
	}
	return r
}

func (task madeUp) makeSteps() (steps []journal.Step) {
	now, round := evening.Add(time.Duration(task.start)*time.Minute), 0
	for word := range strings.FieldsSeq(task.steps) {
		took, _ := time.ParseDuration(strings.TrimSuffix(word[1:], "!") + "m")
		s := journal.Step{Kind: stepKinds[word[0]], Started: now, Took: took, Finished: true, Passed: !strings.HasSuffix(word, "!")}
		now = now.Add(took)
		switch word[0] {
		case 'z':
			continue
		case 'w':
			round++
			s.Cost, s.After = 0.061*took.Minutes(), "changed"
		case 'L':
			s.Finished, s.Failure = false, agent.Limit
		case 'r':
			s.Cost, s.GaveVerdict, s.Output = 0.043*took.Minutes(), true, task.review
		default:
			s.Output = task.printed
		}
		s.Round = round
		steps = append(steps, s)
	}
	return steps
}

// commitAll makes the first commit, and one for each task on top of the last that has landed. One git does it all.
func commitAll(t testing.TB, root string, base map[string]string, tasks []madeUp) (commits []string) {
	var stream strings.Builder
	tip := 0
	for i, task := range append([]madeUp{{Task: journal.Task{Status: journal.Done}, files: base}}, tasks...) {
		fmt.Fprintf(&stream, "commit refs/heads/work\nmark :%d\ncommitter Test <test@example.com> 0 +0000\ndata 0\n", i+1)
		if tip > 0 {
			fmt.Fprintf(&stream, "from :%d\n", tip)
		}
		for name, content := range task.files {
			fmt.Fprintf(&stream, "M 644 inline %q\ndata %d\n%s\n", name, len(content), content)
		}
		fmt.Fprintf(&stream, "\nget-mark :%d\n", i+1)
		if task.Status == journal.Done {
			tip = i + 1
		}
	}
	cmd := exec.Command("sh", "-c", "git init -q && git fast-import --quiet")
	cmd.Dir, cmd.Stdin = root, strings.NewReader(stream.String())
	out, err := cmd.Output()
	check(t, err)
	return strings.Fields(string(out))
}

// numberedLines is a file of so many different lines.
func numberedLines(count int) string {
	var lines strings.Builder
	for i := range count {
		fmt.Fprintf(&lines, "export const price%d = convert(rates.latest, \"EUR\", %d);\n", i, i*7)
	}
	return lines.String()
}

func landed(title, account string, start int, steps, file string, lines int) madeUp {
	return madeUp{
		Task:  journal.Task{Title: title, Status: journal.Done, Account: account},
		start: start, steps: steps, files: map[string]string{file: numberedLines(lines)},
		review: "The change does what was asked, and its tests cover it.\nVERDICT: APPROVE",
	}
}

const cartBefore = `import { lookUp } from "./catalog.js";

export function total(cart) {
  let sum = 0;
  for (const line of cart.lines) {
    sum += lookUp(line.sku).price * line.count;
  }
  return sum.toFixed(2);
}
`

const cartTestBefore = `import { total } from "../src/cart.js";

test("adds up the lines", () => {
  expect(total(cartOf("tea", 3))).toBe("8.70");
});
`

// mixedNight is 20 tasks of a web shop, in every state that a night can leave.
func mixedNight(t testing.TB) *journal.Run {
	tasks := []madeUp{
		landed("Paginate the order history", "Added `limit` and `cursor` to GET /orders, with tests for the last page.", 0, "s2 b2 w14 v2 r4 l2", "src/orders.js", 64),
		landed("Trim whitespace in coupon codes", "Codes are trimmed and upper-cased before the look-up.", 4, "s2 w7 v2 r3 l2", "src/coupons.js", 12),
		landed("Keep prices in whole cents", "`total` now adds integers, and formats only at the edge. I moved the catalogue to cents and added the **dinero.js** formatter.\n\nTested with:\n```\nnpm test -- cart\n```", 4, "s2 w22 v2! w9 v2 c2! r6 l2", "src/money.js", 9),
		landed("Retry failed webhooks with backoff", "Webhooks are retried five times, from 1 s up to 5 min.", 20, "w18 v2 r5! w8 v2 r3 l2", "src/webhooks.js", 88),
		landed("Fix the date in invoice emails", "The date is now formatted in the customer's time zone.", 26, "w9 v2 r3 l2", "src/invoice.js", 7),
		landed("Add a sitemap", "GET /sitemap.xml lists every published product.", 42, "w12 v2 r3 l2", "src/sitemap.js", 41),
		landed("Round tax for each line", "Tax is rounded for each line. I changed two expected totals to match.", 51, "w16 v2! w7 v2 c2! r5", "test/tax.test.js", 14),
		landed("Lazy-load product images", "Images below the fold have `loading=lazy` and a fixed size.", 60, "w8 v2 r3 l2", "src/gallery.js", 19),
		landed("Export orders as CSV", "Added an export that streams its rows.", 61, "w21 v2 r5 m1! w5 v2 l2", "src/export.js", 97),
		landed("Upgrade the payment client", "Moved to the new client, but the refund tests still time out.", 75, "w17 v3! w12 v3! w14 v3!", "src/payments.js", 120),
		landed("Log slow queries", "Queries over 200 ms are logged with their caller.", 85, "w10 v2 r3 l2", "src/db.js", 23),
		{Task: journal.Task{Title: "Support partial refunds", Status: journal.Skipped, After: []int{10}, Reason: "it waits for task 10"}},
		landed("Validate postcodes at checkout", "Postcodes are checked for the six countries that the shop sends to.", 99, "w15 v2 r4 l2", "src/address.js", 58),
		landed("Show the stock level on product pages", "Pages say “Only 3 left” below five items.", 102, "w13 v2 r3 l2", "src/stock.js", 31),
		landed("Expire abandoned carts", "", 122, "w6", "src/expiry.js", 5),
		landed("Rate-limit the sign-in form", "Five tries a minute for each address, then a 429.", 122, "w9 v2! L1 z24 w8 v2 r4 l2", "src/signin.js", 46),
		landed("Switch the icons to SVG", "Replaced the icon font with a sprite.", 127, "L2 z29 w14 v2 r3 l2", "src/icons.js", 140),
		landed("Remove the old admin theme", "Deleted the theme and its two settings.", 128, "L1 z29 w7 v2 r2 l2", "src/admin.js", 4),
		landed("Add a health check", "GET /healthz checks the database and the queue.", 171, "w9 v2 r3 l2", "src/health.js", 26),
		landed("Document the environment variables", "The README lists all eleven, with their defaults.", 174, "w11 v2 r4 l2", "docs/settings.js", 35),
	}
	cents, date, tax, payments, carts, icons := &tasks[2], &tasks[4], &tasks[6], &tasks[9], &tasks[14], &tasks[16]
	cents.asked = "Floats lose a cent on large carts. Keep every amount as an integer, and format it only for display."
	cents.review = "Amounts stay integers from the catalogue to the view.\nVERDICT: APPROVE"
	cents.Checks = &journal.ChangedChecks{
		Files:     []string{"test/cart.test.js"},
		Justified: []journal.Justification{{Reviewer: "codex", Reason: "the task changes what `total` returns."}},
	}
	cents.files["src/cart.js"] = strings.NewReplacer(".price", ".cents", "sum.toFixed(2)", "sum").Replace(cartBefore)
	cents.files["test/cart.test.js"] = strings.Replace(cartTestBefore, `"8.70"`, "870", 1)
	cents.files["package-lock.json"] = "{\n  \"lockfileVersion\": 3\n}\n"
	date.LeftOpen = "I did not touch the copy of this code in `cli.js`."
	tax.Status, tax.Reason = journal.Failed, "verify passes only with the changed checks (test/tax.test.js); with the first checks: expected 12.09, got 12.10"
	tax.Needs, tax.Checks = &journal.Needs{Kind: journal.Checks}, &journal.ChangedChecks{Files: []string{"test/tax.test.js"}}
	payments.Status, payments.Reason = journal.Failed, "verify still fails after 3 rounds: refund.test.js timed out"
	payments.Hint, payments.printed = "run_loop --resume --max-rounds 6 goes on", "FAIL test/refund.test.js\n  refunds a captured payment: timed out after 5000 ms"
	carts.Status, carts.Reason = journal.Failed, "the worker asks: Should a cart expire after 7 days, as the README says, or after 30, as in config.js?"
	carts.Needs = &journal.Needs{Kind: journal.Question}
	icons.Status = journal.Dropped
	return makeNight(t, map[string]string{"src/cart.js": cartBefore, "test/cart.test.js": cartTestBefore}, tasks)
}

// longNight is so many tasks that have landed, each with a long account and a patch of so many lines.
func longNight(t testing.TB, count, lines int) *journal.Run {
	var tasks []madeUp
	for i := range count {
		title := fmt.Sprintf("Move the prices of region %d to the new table of exchange rates", i+1)
		account := strings.Repeat("I moved the prices, and ran the tests. ", 20)
		tasks = append(tasks, landed(title, account, i*2, "w6 v1! w3 v1 r2 l1", fmt.Sprintf("src/region%d.js", i), lines))
	}
	return makeNight(t, nil, tasks)
}

// writePage writes a run's page to a file, and returns its path.
func writePage(t testing.TB, r *journal.Run) string {
	t.Helper()
	file, err := os.Create(filepath.Join(t.TempDir(), "night.html"))
	check(t, err)
	defer file.Close()
	check(t, Gather(r, WithPatches).WritePage(file))
	return file.Name()
}
