package setup

import (
	"errors"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"loopguard/internal/sys/store"
	"loopguard/internal/workspace"
)

// copyPaths puts the user's packages on the path of the checkout's venv. Python reads .pth files only in a venv's own
// folder, so an editable install is found only through the copy that is made here, which leads to the checkout.
func (p python) copyPaths(o overlay) error {
	own := o.Own.Sites[0]
	for _, site := range slices.Backward(o.User.Sites) {
		entries, err := os.ReadDir(site)
		if err != nil {
			return err
		}
		for _, entry := range entries {
			if err := p.copyEditable(site, own, entry); err != nil {
				return err
			}
		}
	}
	return put(filepath.Join(own, pathFile), noBytecode+"\n"+strings.Join(o.User.Sites, "\n")+"\n", 0o644)
}

// copyEditable copies an entry of one of the user's package folders, if it may be part of an editable install.
func (p python) copyEditable(site, own string, entry os.DirEntry) error {
	name := entry.Name()
	from, to := filepath.Join(site, name), filepath.Join(own, name)
	switch {
	case strings.HasSuffix(name, ".pth"):
		return put(to, p.rewritePathFile(site, read(from)), 0o644)
	case strings.HasSuffix(name, ".egg-link"):
		folder, rest, _ := strings.Cut(read(from), "\n")
		folder = workspace.Join(site, strings.TrimSpace(folder))
		return errors.Join(put(to, p.source(folder)+"\n"+rest, 0o644), copyEggInfo(folder, own))
	case strings.HasSuffix(name, ".py") && strings.Contains(name, "editable"): // a finder, which a .pth file imports
		return put(to, p.rewriteCode(read(from)), 0o644)
	case entry.Type()&os.ModeSymlink != 0 && p.source(from) != from: // as "flit install --symlink" makes
		return workspace.PutLink(to, p.source(from))
	}
	return nil
}

// source returns the checkout's path for source code in the user's tree. A path in the user's venv stays, although
// the venv may be in their tree: it is a package of theirs.
func (p python) source(path string) string {
	if p.userVenv != "" && filepath.IsAbs(path) && workspace.Contains(p.userVenv, workspace.Resolve(path)) {
		return path
	}
	own, _ := p.inCheckout(path)
	return own
}

// rewritePathFile returns a .pth file of the folder site, with paths that lead to the checkout.
func (p python) rewritePathFile(site, text string) string {
	lines := strings.Split(store.Text([]byte(text)), "\n")
	for i, line := range lines {
		switch {
		case strings.TrimSpace(line) == "" || strings.HasPrefix(line, "#"):
		case strings.HasPrefix(line, "import ") || strings.HasPrefix(line, "import\t"):
			lines[i] = p.rewriteCode(line)
		default:
			lines[i] = p.source(workspace.Join(site, strings.TrimRight(line, " \t")))
		}
	}
	return strings.Join(lines, "\n")
}

// rewriteCode returns Python code in which each string that is a path in the user's tree leads to the checkout.
func (p python) rewriteCode(code string) string {
	absolutePaths := regexp.MustCompile(`'(?:/|\w:)[^'\n]*'|"(?:/|\w:)[^"\n]*"`)
	return absolutePaths.ReplaceAllStringFunc(code, func(literal string) string {
		path := strings.ReplaceAll(literal[1:len(literal)-1], `\\`, `\`)
		if own := p.source(path); own != path {
			return strconv.Quote(own)
		}
		return literal
	})
}

// copyEggInfo copies the metadata of an install in the egg-link style into the venv. The metadata is kept beside the
// source and ignored by git, so the checkout lacks it, and the package's scripts cannot start without it.
func copyEggInfo(folder, own string) error {
	entries, _ := os.ReadDir(folder) // The user may have deleted a project that is still installed.
	for _, entry := range entries {
		if !entry.IsDir() || !strings.HasSuffix(entry.Name(), ".egg-info") {
			continue
		}
		from, to := filepath.Join(folder, entry.Name()), filepath.Join(own, entry.Name())
		if err := errors.Join(os.RemoveAll(to), os.CopyFS(to, os.DirFS(from))); err != nil {
			return err
		}
	}
	return nil
}

// put replaces a file. It never writes through a link, which could lead to the user's venv.
func put(path, text string, mode os.FileMode) error {
	return workspace.PutFile(path, strings.NewReader(text), mode, false)
}
