package stake

import (
	"maps"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"loopguard/internal/workspace"
	"loopguard/internal/workspace/git"
)

// askedSingly is how many folders of a repository get a question of their own. A monorepo has a dist in each package.
const askedSingly = 4

// whetherIgnored is git's verdict on a folder of the repository at root.
func (s *Survey) whetherIgnored(root, dir string) output {
	if s.asked[root]++; s.asked[root] == askedSingly+1 {
		s.askWhetherIgnored(root, s.anyonesFolders(root), ".")
	}
	if _, known := s.ignored[dir]; !known {
		name, _ := workspace.Relative(root, dir)
		s.askWhetherIgnored(root, []string{name}, name)
	}
	return s.ignored[dir]
}

// anyonesFolders lists, by their names from the root, the folders that git knows of and that might be output.
func (s *Survey) anyonesFolders(root string) []string {
	g := git.In(s.ctx, root)
	// What a failure leaves out is asked about singly.
	tracked, _ := g.List(nil, "ls-files", "-z")
	ignored, _ := g.List(nil, "ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory")
	folders := map[string]bool{}
	for _, name := range slices.Concat(tracked, ignored) {
		for dir := path.Dir(name); dir != "."; dir = path.Dir(dir) {
			if slices.Contains(anyonesNames, path.Base(dir)) {
				folders[dir] = true
			}
		}
	}
	return slices.Collect(maps.Keys(folders))
}

// askWhetherIgnored notes the verdict on each named folder. All of them are at or below the name within.
func (s *Survey) askWhetherIgnored(root string, names []string, within string) {
	g := git.In(s.ctx, root)
	var probes, tracked []string
	for _, name := range names {
		probes = append(probes, "./"+name+"/any-name") // "dist/*" is as common a rule as "dist/"
	}
	const fields = 4 // the rule's file, its line, the rule and the path
	matches, err := g.List(probes, "check-ignore", "-z", "--stdin", "--verbose", "--non-matching", "--no-index")
	if err != nil && !git.AnsweredNo(err) || len(matches) != fields*len(names) {
		return
	}
	found := map[string]output{}
	for i, name := range names {
		dir, source, rule := filepath.Join(root, name), matches[fields*i], matches[fields*i+2]
		found[dir] = output{is: isAbout(dir, workspace.Join(root, source), rule)}
	}
	if slices.ContainsFunc(slices.Collect(maps.Values(found)), func(o output) bool { return o.is }) {
		if tracked, err = g.List(nil, "ls-files", "-z", "--", ":(literal)"+within); err != nil {
			return
		}
	}
	for _, name := range tracked {
		file := filepath.Join(root, name)
		for dir := range workspace.Upward(file) {
			if o := found[dir]; o.is {
				found[dir] = output{true, append(o.tracked, file)}
			}
		}
	}
	maps.Copy(s.ignored, found)
}

// isAbout wants a rule that ignores this very folder. A dotfiles repository that ignores "*" says nothing of it.
func isAbout(dir, source, rule string) bool {
	return rule != "" && rule[0] != '!' && (strings.Trim(rule, "*/") != "" || filepath.Dir(source) == dir)
}
