package kit

import "testing"

// RanAsUser reports false, since Windows has no root for whom permissions do not count.
func RanAsUser(*testing.T) bool { return false }
