// Package bigstack gives the main goroutine, at once, all the stack that the hook will need.
//
// Left alone, the stack doubles four times while the libraries initialise, and each
// doubling touches fresh pages: about 4% of a whole run. Since this package
// imports nothing, it is initialised before them.
package bigstack

var never bool

func init() { grow(never) }

// grow has a large frame, which the runtime makes room for on entry. It touches none of it.
//
//go:noinline
func grow(use bool) byte {
	if !use {
		return 0
	}
	var frame [40 << 10]byte
	return read(&frame)
}

//go:noinline
func read(frame *[40 << 10]byte) byte { return frame[0] }
