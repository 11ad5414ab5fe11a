package loop

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"loopguard/internal/agent"
	"loopguard/internal/loop/journal"
	"loopguard/internal/sys/lazy"
	"loopguard/internal/sys/text"
)

// summaryLine returns the one line that best says why a step failed.
func summaryLine(s journal.Step) string {
	switch {
	case s.Silent:
		return "it fell silent"
	case s.TimedOut && s.Failure != agent.Limit:
		return "it ran out of its --timeout"
	}
	line := cmp.Or(text.LastLine(s.Error), text.LastLine(s.Output))
	if !s.Kind.RunsAgent() {
		line = failureLine(s.Output)
		if count := countFailedTests(s.Output); count > 1 {
			line = fmt.Sprintf("%d tests fail; one is: %s", count, line)
		}
	}
	return text.Clip(cmp.Or(line, "it printed nothing"), 300)
}

// failureSigns recognise a line that says what failed, the most telling first.
var failureSigns = []lazy.Pattern{
	// A test runner names a test.
	lazy.Regexp(`^(--- FAIL: |FAILED \S|(FAIL|ERROR): \S|not ok \d|[✕✖×●] \S|rspec \./|\d+\) \S)|\S FAILED$`),
	lazy.Regexp(`^\[ERROR\] +\S+[.:]\S|^FAIL +\S+ > `),
	// pytest says why it could not load a test, after the places that led there.
	lazy.Regexp(`^E {2,}\w+(Error|Exception)\b`),
	// A compiler or a linter names a place.
	lazy.Regexp(`^(panic: |go: |error(\[\w+\])?: )|^\S+\.\w+(:\d+|\(\d+,\d+\))(:\d+)?:? .*\w`),
	lazy.Regexp(`\w(Error|Exception)\b`),
	lazy.Regexp(`(?i)\b(fail|error|not found|no such|cannot|expected)`),
}

// noise matches the lines that runners print around any failure, which never say what failed.
var noise = lazy.Regexp(`^(g?make(\[\d+\])?: (\*\*\* \[|Leaving|Entering)|npm (ERR!|error) |ELIFECYCLE|` +
	`(exit (status|code)|Exit [Cc]ode:?) \d+$|FAIL$|go: (downloading|finding|found) |` +
	`✖ failing tests|\S+ (warning|note):|● Console)`)

// failureLine picks the line that says what failed from the output of a failed command.
func failureLine(output string) string {
	var lines []string
	for line := range strings.Lines(output) {
		if line := strings.TrimSpace(text.WithoutColours(line)); line != "" && !noise().MatchString(line) {
			lines = append(lines, line)
		}
	}
	for _, sign := range failureSigns {
		i := slices.IndexFunc(lines, sign().MatchString)
		if i < 0 {
			continue
		}
		return inContext(lines, i)
	}
	return cmp.Or(text.LastLine(strings.Join(lines, "\n")), text.LastLine(output))
}

// inContext returns line i, with what its runner prints elsewhere of the same failure.
func inContext(lines []string, i int) string {
	if rest, isGo := strings.CutPrefix(lines[i], "--- FAIL: "); isGo {
		test, _, _ := strings.Cut(rest, " ")
		return strings.TrimSpace(lines[i] + " " + goTestMessage(lines, test))
	}
	if strings.HasPrefix(lines[i], "1) ") {
		return cmp.Or(firstMochaFailure(lines), lines[i])
	}
	// pytest cuts its summary to the width of a terminal, and has the whole message further up.
	isMessage := func(line string) bool { return strings.HasPrefix(line, "E  ") }
	if at := slices.IndexFunc(lines, isMessage); at >= 0 && strings.HasSuffix(lines[i], "...") {
		test, _, _ := strings.Cut(lines[i], " - ")
		return test + " - " + strings.TrimSpace(lines[at][1:])
	}
	if strings.HasSuffix(lines[i], ":") && i+1 < len(lines) {
		return lines[i] + " " + lines[i+1]
	}
	return lines[i]
}

// mochaFailure matches what mocha prints at the end: the suites and the test, one to a line, and then the error.
var mochaFailure = lazy.Regexp(`(?m)^\d+ failing\n1\) ((?:.*\n){0,8}?.*:\n(?:.*:\n)?.*)`)

func firstMochaFailure(lines []string) string {
	match := mochaFailure().FindStringSubmatch(strings.Join(lines, "\n"))
	if match == nil {
		return ""
	}
	return strings.ReplaceAll(match[1], "\n", " ")
}

// goTestHeading matches a line after which Go prints the messages of the test that it names.
var goTestHeading = lazy.Regexp(`^(?:=== (?:RUN|CONT|NAME) +|--- \w+: )(\S+)`)

// goTestMessage returns the first thing that a Go test has said, or one of its subtests that has failed. With -v that
// comes before the line that says FAIL, and otherwise after it.
func goTestMessage(lines []string, test string) string {
	isItsTurn := false
	for _, line := range lines {
		if heading := goTestHeading().FindStringSubmatch(line); heading != nil {
			name := heading[1]
			saysFailed := func(other string) bool { return strings.HasPrefix(other, "--- FAIL: "+name+" ") }
			isItsTurn = name == test || strings.HasPrefix(name, test+"/") && slices.ContainsFunc(lines, saysFailed)
		} else if isItsTurn && !strings.HasPrefix(line, "=== ") && !strings.HasPrefix(line, "FAIL") {
			return line
		}
	}
	return ""
}

// failedCount matches the line in which a test runner sums up. Whichever group matches is the number of failed tests.
var failedCount = lazy.Regexp(`(?m)^(?:=+ |\s*Tests:? +|test result: FAILED\. \d+ passed; )?(\d+) failed\b|` +
	`^\s*(\d+) failing\s*$|^[#ℹ] fail (\d+)\s*$|^\d+ examples, (\d+) failures`)

// goTestFailure matches the line for a Go test that has failed. A subtest's line is indented.
var goTestFailure = lazy.Regexp(`(?m)^--- FAIL: `)

// countFailedTests returns how many tests an output says have failed, or 0 if it does not tell.
func countFailedTests(output string) int {
	summaries := failedCount().FindAllStringSubmatch(output, -1)
	if len(summaries) > 0 {
		count, _ := strconv.Atoi(cmp.Or(summaries[len(summaries)-1][1:]...)) // The group holds only digits.
		return count
	}
	if strings.Contains(output, gapMark) { // Go does not sum up, and some of its failures may have been left out.
		return 0
	}
	return len(goTestFailure().FindAllStringIndex(output, -1))
}
