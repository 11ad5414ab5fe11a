package restarts

import (
	"slices"
	"testing"
	"time"
)

func TestBootsOnTheClock(t *testing.T) {
	t.Setenv("XDG_STATE_HOME", t.TempDir())
	limit := Limit{Max: 3, Window: time.Minute}
	for name, test := range map[string]struct {
		seconds []int64
		open    []bool
	}{
		"C1": {[]int64{0, 5, 10}, []bool{false, false, true}},
		"C2": {[]int64{0, 70, 140, 210}, []bool{false, false, false, false}},
	} {
		var open, resumeOpen []bool
		for progress, second := range test.seconds {
			now := time.Unix(second, 0)
			boot, err := Boot(name, limit, now)
			resume, err2 := Resume("run "+name, progress, limit, now)
			if err != nil || err2 != nil {
				t.Fatal(err, err2)
			}
			open, resumeOpen = append(open, boot.Open(limit, now)), append(resumeOpen, resume.Tripped)
		}
		if !slices.Equal(open, test.open) || !slices.Equal(resumeOpen, test.open) {
			t.Errorf("%s: boots %v, resumes %v", name, open, resumeOpen)
		}
	}
}
