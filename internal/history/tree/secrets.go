package tree

import (
	"bytes"
	"cmp"
	"slices"
	"strings"

	"loopguard/internal/history/blob"
)

// secrets finds the files that git does not ignore, but whose content must not be shown, as after "cp .env .env.bak".
// A file that has once been such a copy stays secret, however it is edited afterwards.
type secrets struct {
	blobs blob.Store
	start Checkpoint
	paths map[string]bool
	// derived has the bytes that have been written to a secret file since the start.
	derived map[blob.ID]bool
	// ignored and tracked have the bytes of the files that were so at the start. Each is nil until it is needed.
	ignored, tracked map[blob.ID]bool
	err              error
}

func newSecrets(blobs blob.Store, start Checkpoint) *secrets {
	return &secrets{blobs: blobs, start: start, paths: map[string]bool{}, derived: map[blob.ID]bool{}}
}

// follow takes in the edits of the next span.
func (s *secrets) follow(edits []Edit) error {
	edits = slices.DeleteFunc(slices.Clone(edits), func(e Edit) bool { return e.Before.SameContent(e.After) })
	newlyIgnored := map[blob.ID]bool{}
	writtenIgnored := map[string]bool{}
	var removedSecrets []Node
	for _, e := range edits {
		if e.Before.Ignored && e.After.Kind == Absent && isSmallFile(e.Before) {
			removedSecrets = append(removedSecrets, e.Before)
		}
		if e.After.Ignored && e.After.Kind == File && e.After.Size > 0 {
			newlyIgnored[e.After.Content], writtenIgnored[e.Path] = true, true
		}
	}
	for _, e := range edits {
		// A diff shows the lines that go, too: those of a copy that an earlier turn made, or of "mv secrets .env".
		wasCopy := s.isCopy(e.Before) || newlyIgnored[e.Before.Content] && !s.isPublic(e.Before)
		isMovedIn := e.MovesIn() && e.After.Kind == File
		if e.Before.Ignored || isMovedIn || wasCopy || s.paths[e.Path] {
			s.mark(e)
		}
	}
	for _, e := range edits {
		// A file that was there before is more likely the source of an ignored file's new bytes than a copy of them.
		isNewCopy := e.Before.Kind == Absent && s.derived[e.After.Content] && !s.isPublic(e.After)
		// Of two files that were written together, only a name can say which is the copy.
		isNewCopy = isNewCopy || writtenIgnored[withoutBackupEnding(e.Path)] && !s.isPublic(e.After)
		if isNewCopy || s.isCopy(e.After) || e.Before.Kind == Absent && s.holdsAny(e.After, removedSecrets) {
			s.mark(e)
		}
	}
	return s.err
}

// withoutBackupEnding returns the path of the file that a backup is named after, and "" for any other file.
func withoutBackupEnding(path string) string {
	for _, ending := range []string{".bak", ".backup", ".copy", ".old", ".orig", ".save", ".tmp", "~"} {
		if original, isBackup := strings.CutSuffix(path, ending); isBackup {
			return original
		}
	}
	return ""
}

func isSmallFile(n Node) bool { return n.Kind == File && n.Size > 0 && n.Size <= blob.Small }

// holdsAny reports whether a file has all the bytes of one of some others in it, as after "mv .env old; echo >>old".
func (s *secrets) holdsAny(n Node, others []Node) bool {
	const mostCompared = 20 // Removing a whole ignored folder must not make every diff slow.
	if len(others) == 0 || !isSmallFile(n) || n.Ignored {
		return false
	}
	text, _ := s.blobs.Read(n.Content) // What cannot be read cannot be shown either.
	return slices.ContainsFunc(others[:min(len(others), mostCompared)], func(other Node) bool {
		secret, err := s.blobs.Read(other.Content)
		return err == nil && len(bytes.TrimSpace(secret)) > 0 && bytes.Contains(text, secret) && !s.isPublic(other)
	})
}

func (s *secrets) mark(e Edit) {
	s.paths[e.Path] = true
	if e.After.Kind == File && e.After.Size > 0 {
		s.derived[e.After.Content] = true
	}
}

// isCopy reports whether a node has the bytes of a file that was ignored at the start, and of no tracked one.
func (s *secrets) isCopy(n Node) bool {
	if n.Kind != File || n.Size == 0 {
		return false
	}
	if s.ignored == nil {
		s.ignored = s.contentsAtStart(leadsToIgnored)
	}
	return s.ignored[n.Content] && !s.isPublic(n)
}

func leadsToIgnored(n Node) bool { return n.Ignored || n.holdsIgnored }

// IgnoredContents returns the set of the contents that ignored files have in a checkpoint.
func IgnoredContents(blobs blob.Store, c Checkpoint) (map[blob.ID]bool, error) {
	s := newSecrets(blobs, c)
	contents := s.contentsAtStart(leadsToIgnored)
	return contents, s.err
}

// SecretsOf returns a test for whether a node has the bytes of a chosen file that a checkpoint has as ignored, and of
// no tracked one. The test reads the checkpoint when it first needs it, and is not for several goroutines at once.
func SecretsOf(blobs blob.Store, c Checkpoint, isChosen func(path string) bool) func(Node) bool {
	s := newSecrets(blobs, c)
	return func(n Node) bool {
		if s.ignored == nil {
			s.ignored = map[blob.ID]bool{}
			_ = Walk(blobs, c.Root, func(file Located) bool { // What cannot be read has no secrets to tell.
				if file.Kind == File && file.Ignored && isChosen(file.Path) {
					s.ignored[file.Content] = true
				}
				return leadsToIgnored(file.Node)
			})
		}
		return s.isCopy(n)
	}
}

// isPublic is for the .env that is still the same as the committed .env.example, and so holds no secret.
func (s *secrets) isPublic(n Node) bool {
	if s.tracked == nil {
		s.tracked = s.contentsAtStart(func(n Node) bool { return n.tracked || n.Kind == Folder })
	}
	return s.tracked[n.Content]
}

// contentsAtStart returns the bytes of the wanted files, in the wanted folders.
func (s *secrets) contentsAtStart(isWanted func(Node) bool) map[blob.ID]bool {
	contents := map[blob.ID]bool{}
	err := Walk(s.blobs, s.start.Root, func(n Located) bool {
		if n.Kind == File && isWanted(n.Node) {
			contents[n.Content] = true
		}
		return isWanted(n.Node)
	})
	s.err = cmp.Or(s.err, err)
	return contents
}
