package history_test

import (
	"testing"
)

const someFiles = `mkdir -p src/deep empty node_modules/left; echo a >src/a; echo b >src/deep/b; echo top >top
	echo SECRET >.env; ln -s top link; echo dep >node_modules/left/pad.js; echo node_modules >>.gitignore`

func TestARewindGivesBackTheEarlierStateAndCanBeTakenBack(t *testing.T) {
	for name, script := range map[string]string{
		"edits":                        "echo more >>src/a; echo other >.env",
		"removals":                     "rm -r src .env link empty",
		"additions":                    "mkdir -p new/empty data; echo n >new/n; echo d >data/d; : >nothing",
		"renames":                      "mv src lib; mv .env env.txt",
		"modes":                        "chmod 755 top; chmod 700 src; chmod 600 .env",
		"a file becomes a folder":      "rm top; mkdir top; echo in >top/in",
		"a folder becomes a file":      "rm -r src; echo flat >src",
		"a folder becomes a link":      "mv src lib; ln -s lib src",
		"a link becomes a file":        "rm link; echo real >link",
		"odd names":                    `echo x >"$(printf 'new\nline')"; echo y >'-r f*'; mv top 'tö p'`,
		"git clean":                    "git clean -fdxq -e node_modules",
		"new rules hide an edit":       "echo u >src/u; echo 'src' >>.gitignore; echo more >>src/a",
		"dependencies are renamed":     "mv node_modules libs",
		"dependencies go in a folder":  "mkdir old; mv node_modules old",
		"the repository is moved away": "mv .git .git.bak",
	} {
		t.Run(name, func(t *testing.T) {
			p := newProject(t, someFiles)
			before := p.state()
			p.turn(script)
			after := p.state()
			done := p.rewind("")
			p.wantState(before)
			back := p.restore(done.WayBack)
			p.wantState(after)
			p.restore(back.WayBack)
			p.wantState(before)
			p.restore(done.WayBack)
			p.rewind("")
			p.wantState(before)
		})
	}
}
