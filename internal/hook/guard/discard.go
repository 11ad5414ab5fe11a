package guard

import (
	"path/filepath"
	"slices"
	"strings"

	"loopguard/internal/call"
)

// Dangers leaves out the git discards that name single files, whose changes agents take back all day.
func Dangers(all []call.Danger, disk Disk) []call.Danger {
	return slices.DeleteFunc(slices.Clone(all), func(d call.Danger) bool { return len(placesAtStake(d, disk)) == 0 })
}

// placesAtStake lists where a danger destroys something. A place that is not absolute may be anywhere.
func placesAtStake(d call.Danger, disk Disk) []string {
	if d.Discard == nil {
		return []string{d.Place}
	}
	kind, repo := d.Discard.Kind, d.Discard.Repo
	if len(d.Discard.Paths) == 0 {
		return []string{repo}
	}
	var places []string
	for _, spec := range d.Discard.Paths {
		path := locate(repo, spec)
		isFolder := slices.Contains([]string{".", ":/.", "*"}, spec) || strings.HasSuffix(spec, "/") ||
			filepath.IsAbs(path) && disk.IsDir(path)
		switch {
		case kind == call.Changes && isFolder:
			return []string{repo}
		case kind == call.UntrackedFolders,
			kind == call.UntrackedFiles && (isFolder || strings.ContainsAny(spec, "*?[")):
			places = append(places, path)
		}
	}
	return places
}

// locate is where a pathspec leads on this machine, or "" if that is not known.
func locate(repo, spec string) string {
	switch {
	case repo == "" || spec == "" || strings.HasPrefix(spec, call.Unknown):
		return ""
	case filepath.IsAbs(spec):
		return spec
	}
	return repo + "/" + spec
}
