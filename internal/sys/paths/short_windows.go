package paths

import "golang.org/x/sys/windows"

// Short is the 8.3 name of a path that exists, which has no spaces. A drive may keep no such names.
func Short(path string) string {
	short := make([]uint16, windows.MAX_LONG_PATH)
	long, err := windows.UTF16PtrFromString(path)
	if err == nil {
		_, err = windows.GetShortPathName(long, &short[0], uint32(len(short)))
	}
	if err != nil {
		return path
	}
	return windows.UTF16ToString(short)
}
