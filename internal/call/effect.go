package call

// Effects is all that a call is known to do. Guards judge this, never text.
type Effects struct {
	Writes []Write
}

// Write is a change to a file or to what a folder holds.
type Write struct {
	Path string // absolute, with symlinks and ".." still in it
}
