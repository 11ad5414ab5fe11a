package install

// On Windows a new file gets the rights of its folder, whoever makes it.

func keepOwner(string) (restore func() error) { return func() error { return nil } }

func chownStateToUser() {}
