package e2e

import (
	"encoding/hex"
	"hash/fnv"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"
	"time"

	"loopguard/test/kit"
)

// wholeStateWorld lays out testdata/formats/v2-whole as if eecd13c had written it an hour ago. The world's workspace is
// the one named: "shop", "till" or "depot". It runs no binary, so the test's first command meets the old format.
func wholeStateWorld(t *testing.T, workspace string) *kit.World {
	t.Helper()
	return recordedWorld(t, "v2-whole", workspace)
}

// recordedWorld is wholeStateWorld for any fixture that a script has recorded.
func recordedWorld(t *testing.T, fixture, workspace string) *kit.World {
	t.Helper()
	t.Parallel()
	w := kit.NewBare(t)
	w.Workspace = w.Path("~/code/" + workspace)
	w.Dir = w.Workspace

	recorded, err := time.Parse(time.RFC3339, strings.TrimSpace(w.Fixture("formats/"+fixture+"/recorded")))
	kit.Check(t, err)
	state := wholeState{w: w, fixture: fixture, shift: time.Since(recorded) - time.Hour}
	for line := range strings.Lines(w.Fixture("formats/" + fixture + "/entries")) {
		state.create(strings.Fields(line))
	}
	state.dateLastSignsOfLife()
	return w
}

// wholeState turns the stored form of a fixture, which testdata/formats/README.md describes, back into files.
type wholeState struct {
	w       *kit.World
	fixture string
	shift   time.Duration // how far each stored time is moved
}

// create makes what one line of the entries describes: a path, a type and a mode.
func (s wholeState) create(entry []string) {
	t, name, kind := s.w.T, entry[0], entry[1]
	mode, err := strconv.ParseUint(entry[2], 8, 32)
	kit.Check(t, err)
	path := s.w.Path("~/" + s.fillDigests(name))
	switch kind {
	case "d":
		kit.Check(t, os.MkdirAll(path, 0o700))
	case "e":
		s.w.Write(path, "")
	case "f":
		s.w.Write(path, s.content(name))
	default:
		t.Fatalf("%s has the unknown type %q", name, kind)
	}
	kit.Check(t, os.Chmod(path, fs.FileMode(mode)))
}

// content is what a file holds in this world.
func (s wholeState) content(name string) string {
	text := s.w.Fixture("formats/" + s.fixture + "/home" + strings.ReplaceAll("/"+name, "/.", "/dot-"))
	text = s.fillDigests(text)
	if filepath.Base(name) == "taken" {
		return s.shiftNanoseconds(text)
	}
	return s.shiftTimes(text)
}

// fillDigests names each workspace's folder as eecd13c does, by a digest of the workspace's path. The digest is worked
// out here because the product's own may change.
func (s wholeState) fillDigests(text string) string {
	for _, workspace := range []string{"shop", "till", "depot"} {
		digest := fnv.New128a()
		digest.Write([]byte(s.w.Path("~/code/"+workspace) + "\x00"))
		text = strings.ReplaceAll(text, "digest-of-"+workspace, hex.EncodeToString(digest.Sum(nil)))
	}
	return text
}

var storedTime = regexp.MustCompile(`2\d{3}-\d\d-\d\dT[\d:.]+Z`)

// shiftTimes moves every time by the same amount, so that nothing expires and the order of events holds.
func (s wholeState) shiftTimes(text string) string {
	return storedTime.ReplaceAllStringFunc(text, func(stamp string) string {
		then, err := time.Parse(time.RFC3339, stamp)
		kit.Check(s.w.T, err)
		return then.Add(s.shift).Format(time.RFC3339Nano)
	})
}

var storedNanoseconds = regexp.MustCompile(`\b\d{19}\b`)

// shiftNanoseconds is shiftTimes for the note of when the last snapshot was taken, which counts from 1970.
func (s wholeState) shiftNanoseconds(text string) string {
	return storedNanoseconds.ReplaceAllStringFunc(text, func(stamp string) string {
		then, err := strconv.ParseInt(stamp, 10, 64)
		kit.Check(s.w.T, err)
		return strconv.FormatInt(then+s.shift.Nanoseconds(), 10)
	})
}

// dateLastSignsOfLife makes each run's file "alive" newer than every other file. A file that changed after that time
// would count as the user's edit, and not as the killed step's.
func (s wholeState) dateLastSignsOfLife() {
	now := time.Now()
	for _, path := range s.w.Files(stateFolder) {
		if filepath.Base(path) == "alive" {
			kit.Check(s.w.T, os.Chtimes(path, now, now))
		}
	}
}
