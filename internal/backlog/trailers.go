package backlog

import (
	"maps"
	"slices"
	"strconv"
	"strings"

	"loopguard/internal/backlog/checkout"
	"loopguard/internal/sys/lazy"
)

// This file reads from commits which tasks they hold. A message outlasts a rebase, a cherry-pick and most squashes,
// and is there in every clone.

// The trailers of a task's commit, each up to its value.
const (
	trailerPrefix = "Loop-"
	taskTrailer   = trailerPrefix + "Task: "
	digestTrailer = trailerPrefix + "Digest: "
	verifyTrailer = trailerPrefix + "Verify: "
	reviewTrailer = trailerPrefix + "Review: "
	// tickedNote follows the digest in a commit that has also ticked the task in its list.
	tickedNote = " (ticked)"
)

const revertPhrase = "This reverts commit "

// A squash leaves trailers in the middle of a message, and may indent them.
var (
	// taskLine also matches the sentence with which the commits of format 2 end.
	taskLine   = lazy.Regexp(`(?m)^[ \t]*(?:` + taskTrailer + `|Task )(\d+) of run_loop ([\w-]+)\.?\r?$`)
	digestLine = lazy.Regexp(`(?m)^[ \t]*` + digestTrailer + `(\w+(?: \w+)*)( \(ticked\))?`)
	// revertLine's second group is the parent that stays, if the reverted commit is a merge.
	revertLine = lazy.Regexp(`(?m)^[ \t]*` + revertPhrase +
		`([0-9a-f]{7,})(?:.*, reversing\s+changes made to ([0-9a-f]{7,}))?`)
	lineWithMeaning = lazy.Regexp(
		`(?m)^[ \t]*(?:` + trailerPrefix + `|Task \d+ of run_loop|` + revertPhrase + `)`)
)

// quoteTrailers marks as a quotation each line of a text that would be read as a trailer or a revert.
func quoteTrailers(body string) string { return lineWithMeaning().ReplaceAllString(body, "> $0") }

// noteTick returns a message that says whether its commit has ticked the task.
func noteTick(message string, isTicked bool) string {
	line := digestTrailer + "${1}"
	if isTicked {
		line += tickedNote
	}
	return digestLine().ReplaceAllString(message, line)
}

// withoutReverted drops the commits that were reverted from a log whose newest commit comes first. A revert that was
// itself reverted counts for nothing.
func withoutReverted(repo *checkout.Repo, log []checkout.Commit) (standing []checkout.Commit) {
	var reverted []string // A name may be abbreviated.
	for _, commit := range log {
		if slices.ContainsFunc(reverted, func(name string) bool { return strings.HasPrefix(commit.ID, name) }) {
			continue
		}
		standing = append(standing, commit)
		for _, revert := range revertLine().FindAllStringSubmatch(commit.Message, -1) {
			name, keptParent := revert[1], revert[2]
			reverted = append(reverted, name)
			if keptParent != "" {
				merged, _ := repo.Log(keptParent, name) // A merge that is not here has brought in nothing.
				for _, c := range merged {
					reverted = append(reverted, c.ID)
				}
			}
		}
	}
	return standing
}

// commitsByItem returns the newest commit in a log that holds each item of a backlog.
func commitsByItem(log []checkout.Commit, backlogID string) map[int]string {
	commits := map[int]string{}
	for _, commit := range slices.Backward(log) {
		for _, line := range taskLine().FindAllStringSubmatch(commit.Message, -1) {
			if item, err := strconv.Atoi(line[1]); err == nil && line[2] == backlogID {
				commits[item] = commit.ID
			}
		}
	}
	return commits
}

// Landed holds the tasks that earlier backlogs have landed, by their digests.
type Landed map[string]landedTask

type landedTask struct {
	commit string
	// wasTicked means that the commit ticked the task's boxes, so a box that is open now was opened by the user.
	wasTicked bool
}

// FindLanded finds the tasks whose commits are in the history of HEAD or of base, and were not reverted.
func FindLanded(repo *checkout.Repo, base string) (Landed, error) {
	log, err := repo.Search([]string{digestTrailer, revertPhrase}, "HEAD", base)
	if err != nil {
		return nil, err
	}
	landed := Landed{}
	if !slices.ContainsFunc(log, func(c checkout.Commit) bool { return digestLine().MatchString(c.Message) }) {
		return landed, nil // This spares a git for each merge that was ever reverted.
	}
	for _, commit := range slices.Backward(withoutReverted(repo, log)) {
		maps.Copy(landed, landedBy(commit))
		if len(landed) > 0 {
			landed.takeRevertsOfSquashed(repo, commit, log)
		}
	}
	return landed, nil
}

// landedBy returns the tasks that one commit's message names.
func landedBy(commit checkout.Commit) Landed {
	landed := Landed{}
	for _, line := range digestLine().FindAllStringSubmatch(commit.Message, -1) {
		for digest := range strings.FieldsSeq(line[1]) {
			landed[digest] = landedTask{commit: commit.ID, wasTicked: line[2] != ""}
		}
	}
	return landed
}

// takeRevertsOfSquashed forgets the tasks whose commits a commit reverts, although the log lacks those. After a squash
// the log has such a task only in the message of another commit.
func (l Landed) takeRevertsOfSquashed(repo *checkout.Repo, commit checkout.Commit, log []checkout.Commit) {
	var names []string
	for _, revert := range revertLine().FindAllStringSubmatch(commit.Message, -1) {
		isReverted := func(c checkout.Commit) bool { return strings.HasPrefix(c.ID, revert[1]) }
		if !slices.ContainsFunc(log, isReverted) {
			names = append(names, revert[1])
		}
	}
	reverted, _ := repo.Find(names) // A commit that is gone cannot say which task it was.
	for _, c := range reverted {
		for digest := range landedBy(c) {
			delete(l, digest)
		}
	}
}
