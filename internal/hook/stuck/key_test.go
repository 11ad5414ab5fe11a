package stuck

import (
	"encoding/json"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"loopguard/internal/call"
	"loopguard/internal/hook/session"
)

func TestOnlyNoiseIsLeftOutOfAKey(t *testing.T) {
	for _, test := range []struct {
		a, b   string
		isSame bool
	}{
		{"1 failed in 1.10s", "1 failed in 12.3s", true},
		{"ok\tshop\t0.200s\n", "ok\tshop\t0.213s\n", true},
		{"(12 ms)", "(7ms)", true},
		{"took 3µs", "took 1.2ms", true},
		{"real\t0m0.003s", "real\t1m10.1s", true},
		{"in 1m 3s.", "in 59 seconds.", true},
		{"Time:1.2 s", "Time:3.4 s", true},
		{"# duration_ms 45.2", "# duration_ms 7", true},
		{"[09:41:07] up", "[9:41:08.123] up", true},
		{"2026-12-25T09:41:07.5Z", "2026-12-25T10:00:00Z", true},
		{"_logs/2026-12-25T09_41_07_512Z-debug-0.log", "_logs/2026-12-25T09_41_11_003Z-debug-0.log", true},
		{"Dec 25 09:41 a.txt", "Dec 25 09:42 a.txt", true},
		{"at 09:41:07", "at 09:41:08", true},
		{"<Cart at 0x7f3a9c01d2e0>", "<Cart at 0x7F3A9C01FFFF>", true},
		{"Process Group PGID: 10992", "Process Group PGID: 7", true},
		{"<shellId: 1 completed with exit code 3>", "<shellId: 22 completed with exit code 3>", true},

		{"<shellId: 1 completed with exit code 3>", "<shellId: 1 completed with exit code 4>", false},
		{"2 failed in 1.1s", "1 failed in 1.1s", false},
		{"loss 0.500", "loss 0.400", false},
		{"3 skipped", "4 skipped", false},
		{"5 sections", "6 sections", false},
		{"cart.py:12:34: bad", "cart.py:13:34: bad", false},
		{"14:def total", "15:def total", false},
		{"working 3m", "working 4m", false},
		{"flags 0x10", "flags 0x20", false},
		{"T10-1", "T10-2", false},
		{"k8s", "k9s", false},
		{"v1.2s", "v1.3s", false},
		{"45%", "46%", false},
	} {
		if got := resultKey("c", test.a) == resultKey("c", test.b); got != test.isSame {
			t.Errorf("%q and %q: the same key is %v", test.a, test.b, got)
		}
	}
	if resultKey("a", "") == resultKey("b", "") {
		t.Error("two calls have one key")
	}
}

func FuzzKey(f *testing.F) {
	f.Add("1m 3s at 09:41:07. 0x7f3a9c01d2e0 PGID: 1")
	f.Fuzz(func(t *testing.T, result string) {
		for end := range len(result) + 1 {
			if key := resultKey("", result[:end]); len(key) != 10 {
				t.Errorf("%q has the key %q", result[:end], key)
			}
		}
	})
}

func TestRepeatsStaySmall(t *testing.T) {
	for _, cycle := range []int{1, maxKeys, maxKeys + 1, 100_000} {
		var r session.Repeats
		most := 0
		for n := range 100_000 {
			key := resultKey(strconv.Itoa(n%cycle), "")
			result := call.Delivery{ID: strconv.Itoa(1e11 + n), Input: key, HookLines: []string{"0123456789ab"}, Time: time.Now()}
			times := count(&r, result)
			if times >= 8 {
				if !slices.Contains(r.AtLimit, strings.Repeat(key, 4)[:32]) {
					r.AtLimit = append(r.AtLimit, strings.Repeat(key, 4)[:32])
				}
			}
			most = max(most, times)
		}
		data, err := json.Marshal(r)
		if err != nil || len(data) > 64<<10 || (most >= 8) != (cycle <= maxKeys) {
			t.Errorf("a cycle of %d: %d bytes, counted to %d, %v", cycle, len(data), most, err)
		}
	}
}
