package host

import (
	"os"
	"path/filepath"

	"github.com/tidwall/gjson"

	"loopguard/internal/sys/store"
)

// Site is a host at the place where it is to be started, with the settings that it will find there.
type Site struct {
	Host *Host
	Dir  string
}

// folderOf is the folder that a variable names, or else the one of that name in the user's home.
func folderOf(variable, name string) string {
	if dir := os.Getenv(variable); dir != "" {
		absolute, _ := filepath.Abs(dir) // without a working folder, there is nothing to find
		return absolute
	}
	return filepath.Join(store.Home(), name)
}

// isOn is for a setting that is either a switch, or the details of what it switches on.
func isOn(value gjson.Result) bool {
	return value.Bool() || value.IsObject() || !oneOf(value.Str, "", "false")
}
