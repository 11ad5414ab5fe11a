package tree

import "loopguard/internal/history/blob"

// secrets finds the files that git does not ignore, but whose content must not be shown, as after "cp .env .env.bak".
// A file that has once been such a copy stays secret, however it is edited afterwards.
type secrets struct {
	blobs blob.Store
	start Checkpoint
	paths map[string]bool
	// contents has the bytes of each file that was ignored at the start, and of each that has become secret since.
	// It is nil until a file has been written.
	contents map[blob.ID]bool
	// public has the bytes of each file that was not ignored at the start. It is nil until there is a match.
	public map[blob.ID]bool
}

func newSecrets(blobs blob.Store, start Checkpoint) *secrets {
	return &secrets{blobs: blobs, start: start, paths: map[string]bool{}}
}

// follow takes in the edits of the next span.
func (s *secrets) follow(edits []Edit) error {
	for _, e := range edits {
		if e.After.Kind != File || e.After.Size == 0 || e.After.Content == e.Before.Content {
			continue
		}
		isCopy, err := s.isCopy(e.After.Content)
		if err != nil {
			return err
		}
		if isCopy || e.MovesIn() || e.Before.Ignored || s.paths[e.Path] {
			s.paths[e.Path] = true
			s.contents[e.After.Content] = true
		}
	}
	return nil
}

func (s *secrets) isCopy(content blob.ID) (isCopy bool, err error) {
	if s.contents == nil {
		s.contents, err = s.contentsAtStart(true)
	}
	if err != nil || !s.contents[content] {
		return false, err
	}
	// A .env that is still the same as the committed .env.example holds no secret.
	if s.public == nil {
		s.public, err = s.contentsAtStart(false)
	}
	return !s.public[content], err
}

// IgnoredContents returns the set of the contents that ignored files have in a checkpoint.
func IgnoredContents(blobs blob.Store, c Checkpoint) (map[blob.ID]bool, error) {
	return newSecrets(blobs, c).contentsAtStart(true)
}

func (s *secrets) contentsAtStart(ignored bool) (map[blob.ID]bool, error) {
	contents := map[blob.ID]bool{}
	err := Walk(s.blobs, s.start.Root, func(n Located) bool {
		if n.Kind == File && n.Ignored == ignored {
			contents[n.Content] = true
		}
		return n.holdsIgnored || !ignored
	})
	return contents, err
}
