package config

import "testing"

func TestSizes(t *testing.T) {
	for size, want := range map[string]int64{
		"2GB": 2e9, " 1.5 gb": 15e8, "500M": 5e8, "1MiB": 1 << 20, "64KB": 64e3,
		"100": 0, "100B": 0, "": 0, "GB": 0, "big": 0, "1,5GB": 0, "NaN": 0, "Inf": 0, "9e30TB": 0,
	} {
		if got := parseSize(size); got != want {
			t.Errorf("%q is %d", size, got)
		}
	}
}
