//go:build !windows

package paths

// Short is the path itself: only Windows has other names for it.
func Short(path string) string { return path }
