// Package installed finds the files of installed packages that were edited by hand. No checkpoint holds those files, so
// it goes by their times: a package manager writes a package's record together with its code, and an edit does not.
package installed

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

// Period is a time in which someone could have made an edit.
type Period struct{ From, To time.Time }

// Edited lists the source files in a node_modules folder or a virtual environment that were last written in one of
// the periods, other than by an install. For any other folder it lists nothing.
func Edited(folder string, periods []Period) (files []string) {
	isInstalled := installTestFor(folder)
	if isInstalled == nil {
		return nil
	}
	// What cannot be read cannot have been loaded by the tests either, so errors are passed over.
	_ = filepath.WalkDir(folder, func(file string, entry fs.DirEntry, err error) error {
		if err != nil || file == folder {
			return nil
		}
		if entry.IsDir() && isGenerated(entry.Name()) {
			return filepath.SkipDir
		}
		if !entry.Type().IsRegular() || !isSource(file) {
			return nil
		}
		written := timeOf(file)
		i := slices.IndexFunc(periods, func(p Period) bool { return written.After(p.From) && written.Before(p.To) })
		if i >= 0 && !isInstalled(file, periods[i].From) {
			files = append(files, file)
		}
		return nil
	})
	return files
}

// installTest reports whether the package of a file has been installed since a time.
type installTest func(file string, since time.Time) bool

func installTestFor(folder string) installTest {
	switch {
	case filepath.Base(folder) == "node_modules":
		return isInstalledByNode
	case !timeOf(filepath.Join(folder, "pyvenv.cfg")).IsZero():
		return pythonRecords{}.isInstalled
	}
	return nil
}

func isSource(file string) bool {
	return slices.Contains([]string{".js", ".cjs", ".mjs", ".py"}, filepath.Ext(file))
}

// isGenerated reports whether a folder is a tool's own, such as .cache or .prisma. pnpm keeps its packages in .pnpm.
func isGenerated(name string) bool {
	return strings.HasPrefix(name, ".") && name != ".pnpm" || name == "__pycache__"
}

// timeOf returns when a file was last written, or the zero time if there is no such file.
func timeOf(file string) time.Time {
	info, err := os.Lstat(file)
	if err != nil {
		return time.Time{}
	}
	return info.ModTime()
}

// isInstalledByNode looks at the nearest package.json. A file with none above it belongs to no package.
func isInstalledByNode(file string, since time.Time) bool {
	for dir := filepath.Dir(file); filepath.Base(dir) != "node_modules"; dir = filepath.Dir(dir) {
		if manifest := timeOf(filepath.Join(dir, "package.json")); !manifest.IsZero() {
			return manifest.After(since)
		}
	}
	return true
}

// pythonRecords has, for each folder of packages, when each of its files was installed.
type pythonRecords map[string]map[string]time.Time

// isInstalled looks at the RECORD that lists the file. A script in the environment's bin folder is left alone.
func (r pythonRecords) isInstalled(file string, since time.Time) bool {
	const packages = "/site-packages/"
	above, name, found := strings.Cut(filepath.ToSlash(file), packages)
	if !found {
		return true
	}
	site := above + packages
	if r[site] == nil {
		r[site] = installTimes(site)
	}
	installed, isListed := r[site][name]
	return !isListed || installed.After(since)
}

func installTimes(site string) map[string]time.Time {
	times := map[string]time.Time{}
	entries, _ := os.ReadDir(site)
	for _, entry := range entries {
		record := filepath.Join(site, entry.Name(), "RECORD")
		text, _ := os.ReadFile(record) // Only a package's dist-info folder has one.
		installed := timeOf(record)
		for line := range strings.Lines(string(text)) {
			name, _, _ := strings.Cut(line, ",")
			// Two packages may list one file, such as a namespace's __init__.py.
			if installed.After(times[name]) {
				times[name] = installed
			}
		}
	}
	return times
}
