// Package awake keeps the machine from going to sleep in the middle of work that no one is watching.
package awake

// Keep asks the system to stay awake until release is called or this process ends. It never waits and never fails:
// where the system has no way to ask, or refuses, the machine may sleep as usual.
func Keep() (release func()) { return keep() }
