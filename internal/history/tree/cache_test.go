package tree

import (
	"testing"
	"time"
)

// A disk that is quick enough to show a racy file cannot be had on demand, so the times are given here.
func TestAFileThatIsNotOlderThanTheCacheIsReadAgain(t *testing.T) {
	began := time.Unix(1000, 500_000_123)
	for changed, isTrusted := range map[time.Time]bool{
		began.Add(-time.Second):          true,
		began.Add(-4 * time.Millisecond): false,
		began:                            false,
		began.Add(time.Hour):             false,
		time.Unix(999, 0):                false, // on a disk that counts in seconds
		time.Unix(997, 0):                true,
	} {
		file := seen{child: child{"f", Node{Kind: File}}, stamp: stamp{changed: changed.UnixNano(), inode: 1}}
		it, was := item{seen: file}, file
		was.isStored = true
		(&scan{cache: cache{began: began, vouches: true}}).recall(&it, was, "")
		if it.isStored != isTrusted {
			t.Errorf("a file that changed %v before the scan is trusted: %t", began.Sub(changed), it.isStored)
		}
	}
}
