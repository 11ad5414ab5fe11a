package awake

// keep does nothing, because Windows has neither caffeinate nor systemd-inhibit.
func keep() (release func()) { return func() {} }
