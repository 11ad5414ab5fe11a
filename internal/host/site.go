package host

import (
	"bufio"
	"io"
	"io/fs"
	"iter"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
	"github.com/tidwall/pretty"

	"loopguard/internal/sys/store"
)

// Site is a host at the place where it is to be started, with the settings that it will find there.
type Site struct {
	Host *Host
	Dir  string
}

// Unhookable says why the host would not run a hook that it is given for one run, and how to change that.
// It is "" if nothing stands in the way. args are the user's extra arguments.
func (s Site) Unhookable(args []string) string {
	h := s.Host.Headless
	for _, arg := range args {
		if flag, _, _ := strings.Cut(arg, "="); slices.Contains(h.offFlags, flag) {
			return flag + " keeps the hook off; take it out of [agents." + s.Host.Name + "] args"
		}
	}
	if why := s.HooksOff(); why != "" || h.hooksOff == nil {
		return why
	}
	return h.hooksOff(s)
}

// InstalledHook reports whether a hook for one run cannot be given, or would do harm here, so that an installed one
// has to serve. line is the command of the one that the host would call before each tool, or "".
func (s Site) InstalledHook() (line string, needed bool) {
	if find := s.Host.Headless.installed; find != nil {
		return find(s)
	}
	return "", false
}

// folderOf is the folder that a variable names, or else the one of that name in the user's home.
func folderOf(variable, name string) string {
	if dir := os.Getenv(variable); dir != "" {
		absolute, _ := filepath.Abs(dir) // without a working folder, there is nothing to find
		return absolute
	}
	return filepath.Join(store.Home(), name)
}

// readText is empty for a file that cannot be read.
func readText(path string) string {
	const mostSettings = 4 << 20
	data, _ := store.ReadFile(path, mostSettings)
	return store.Text(data)
}

func readSettings(path string) gjson.Result { return parseSettings(readText(path)) }

// parseSettings allows comments and trailing commas. What is still no object does not exist.
func parseSettings(text string) gjson.Result {
	plain := string(pretty.Spec([]byte(text)))
	if settings := gjson.Parse(plain); store.IsJSON(plain) && settings.IsObject() {
		return settings
	}
	return gjson.Result{}
}

// setting finds a key in the first of the files that has it.
func setting(key string, files ...string) (value gjson.Result, file string) {
	for _, file := range files {
		if value := readSettings(file).Get(key); value.Exists() {
			return value, file
		}
	}
	return gjson.Result{}, ""
}

// merge lays ours over theirs. Objects are merged and lists joined, in order, since some hosts go by the last match.
func merge(theirs, ours gjson.Result) string {
	switch {
	case !ours.Exists():
		return theirs.Raw
	case theirs.IsArray() && ours.IsArray():
		var list []string
		for _, item := range append(theirs.Array(), ours.Array()...) {
			list = append(list, item.Raw)
		}
		return "[" + strings.Join(list, ",") + "]"
	case !theirs.IsObject() || !ours.IsObject():
		return ours.Raw
	}
	var pairs []string
	old, added := fields(theirs), fields(ours)
	for _, m := range old {
		pairs = append(pairs, quote(m.key)+":"+merge(m.value, added.get(m.key)))
	}
	for _, m := range added {
		if !slices.ContainsFunc(old, func(other member) bool { return other.key == m.key }) {
			pairs = append(pairs, quote(m.key)+":"+m.value.Raw)
		}
	}
	return "{" + strings.Join(pairs, ",") + "}"
}

// sessionFile is the file below dir whose name has a session's id between the patterns before and after, or "".
func sessionFile(dir, before, session, after string) string {
	if session == "" || strings.ContainsAny(session, `/\*?[.`) {
		return ""
	}
	names, _ := fs.Glob(os.DirFS(dir), before+session+after) // the pattern is valid
	if len(names) == 0 {
		return ""
	}
	return filepath.Join(dir, names[0])
}

// lastRecords yields the JSON lines near the end of such a file.
func lastRecords(dir, before, session, after string) iter.Seq[gjson.Result] {
	const window = 4 << 20
	return func(yield func(gjson.Result) bool) {
		file, info, err := store.Open(sessionFile(dir, before, session, after))
		if err != nil {
			return
		}
		defer file.Close()
		lines := bufio.NewScanner(io.NewSectionReader(file, max(0, info.Size()-window), window))
		lines.Buffer(nil, window+1)
		for lines.Scan() {
			if line := lines.Text(); store.IsJSON(line) && !yield(gjson.Parse(line)) {
				return
			}
		}
	}
}

// isOn is for a setting that is either a switch, or the details of what it switches on.
func isOn(value gjson.Result) bool {
	return value.Bool() || value.IsObject() || !oneOf(value.Str, "", "false")
}
