package program_test

import (
	"path"
	"slices"
	"strings"
	"testing"

	"loopguard/internal/call"
)

var opTests = []struct{ text, want string }{
	{`echo a > f; echo a >| g; x &> h; x 2> i`, "replace f; replace g; replace h; replace i"},
	{`echo a >> f; x &>> g; x <> h`, "append f; append g; edit h"},
	{`tee f; tee -a g`, "replace f; append g"},
	{`shred -u f; truncate -s 0 g; dd of=h`, "shred f; replace g; replace h"},
	{`sed -i s/a/b/ f; perl -pi -e 1 g; sd a b h; gawk -i inplace 1 i`, "replace f; replace g; replace h; replace i"},
	{`gofmt -w f; vim -es +wq g; patch h; npm install`, "edit f; edit g; edit h; edit ."},
	{`cp a old.txt; cp a src; cp -n a f`, "replace old.txt; replace src/a; create f"},
	{`mv a old.txt; trash f; gzip g`, "replace old.txt; move a; move f; move g"},
	{`ln -s a f; ln -sf a g; mkdir h src; git clone u i`, "create f; replace g; create h; create i"},
	{`rm f; rm -r g; rmdir h; find i -delete; git rm j`, "remove f; remove g; remove h; remove i; remove j"},
	{`touch f; chmod +x g; chown u h; chattr +i i`, "metadata f; metadata g; metadata h; metadata i"},
	{`git checkout -- f; git restore g; git clean -f h; git merge x`, "replace f; replace g; remove h; edit ."},
	{`curl -o f u; tar cf g a; tar rf h a; tar xf a; wget -a i -O- u`,
		"replace f; replace g; edit h; edit .; append i"},
	{"apply_patch '*** Add File: f\n*** Update File: g\n*** Delete File: h'", "replace f; edit g; remove h"},
	{"apply_patch '*** Update File: f\n*** Move to: g\n*** Move File: h -> i'", "move f; replace g; move h; replace i"},
	{`python -c "open('f','a'); open('g','w'); open('h','r+'); open('i','x')"`,
		"append f; replace g; replace h; create i"},
	{`python -c "os.remove('f'); os.rename('g','h'); os.mkdir('i')"`, "remove f; replace h; move g; create i"},
	{`node -e "fs.appendFileSync('f'); fs.writeFileSync('g'); fs.openSync('h','ax')"`, "append f; replace g; create h"},
	{`perl -e 'open F, ">>f"; open G, ">g"; open H, "+<h"'`, "append f; replace g; edit h"},
	{`ruby -e 'FileUtils.touch "f"; File.write "g", ""'`, "append f; replace g"},
	{`php -r 'file_put_contents("f", 1, FILE_APPEND); file_put_contents("g", 1);'`, "append f; replace g"},
	{`awk '{ print >> "f"; print > "g" }'`, "append f; replace g"},
}

func TestEachWriteHasItsOperation(t *testing.T) {
	for _, test := range opTests {
		var writes []string
		for _, w := range analyse(test.text).Effects.Writes {
			name := strings.TrimPrefix(strings.TrimPrefix(w.Path, "/ws"), "/")
			if name == "" {
				name = "."
			}
			writes = append(writes, string(w.Op)+" "+name)
		}
		if got := strings.Join(writes, "; "); got != test.want {
			t.Errorf("%s\n got: %s\nwant: %s", test.text, got, test.want)
		}
	}
}

func TestADiscardSaysWhatItReaches(t *testing.T) {
	for text, want := range map[string]string{
		`git -C /t reset --hard`:     "changes from HEAD in /t",
		`git checkout -f main`:       "changes from main",
		`git checkout -f -- a src`:   "changes a src",
		`git checkout main Makefile`: "changes Makefile from main",
		`git checkout origin/x -- .`: "changes . from origin/x",
		`git restore -SW a`:          "changes a from HEAD",
		`git clean -xdff -e .env`:    "untracked -x -d -f -f --exclude=.env",
		`git stash drop`:             "stashes 0",
		`git reset HEAD~2`:           "commits from HEAD~2",
		`git checkout main`:          "ignored from main",
		`git checkout origin/x`:      "ignored from origin/x",
		`git checkout src`:           "",
		`git restore --staged .`:     "",
		`git reset Makefile`:         "",

		// Where the repository cannot be looked at now.
		`ssh far git reset --hard`:         "changes from HEAD in ?",
		`cd "$1"; git reset --hard`:        "changes from HEAD in ?",
		`git --work-tree=/t reset --hard`:  "changes from HEAD apart in /t",
		`GIT_DIR=/t/.dot git reset --hard`: "changes from HEAD apart",
		`echo 'git reset --hard' | at 4pm`: "changes from HEAD in ?",
		`cd missing; git reset --hard`:     "changes from HEAD",
		`cd missing && git reset --hard`:   "changes from HEAD in /ws/missing",

		// After earlier commands. The bits are: ignored, new, unstaged, staged.
		`git stash -u && git clean -f`:                     "untracked -f keeping 0111[]",
		`git stash push a && git reset --hard`:             "changes from HEAD keeping 0011[a]",
		`git stash; git stash pop; git reset --hard`:       "changes from HEAD",
		`git stash && git stash drop`:                      "changes from HEAD",
		`git commit -m a && git reset --hard`:              "changes from HEAD keeping 0001[]",
		`git add . && git commit -m a && git reset --hard`: "changes from HEAD keeping 0111[.] keeping 0001[]",
		`git add -A && git reset --hard`:                   "changes from HEAD adding 0111[]",
		`git add -u && git checkout -- .`:                  "changes . keeping 0011[]",
	} {
		got := ""
		if all := analyse(text).Effects.Discards; len(all) > 0 {
			got = strings.TrimPrefix(describeDiscard(all[0]), "discard ")
		}
		if got != want {
			t.Errorf("%s: got %q, want %q", text, got, want)
		}
	}
}

func TestWhereAFailedCdLeavesTheShell(t *testing.T) {
	for text, astray := range map[string]bool{
		`cd gone; rm -rf *`:                  true,
		`cd gone && ls; rm -rf *`:            true,
		`cd gone || echo no; rm -rf *`:       true,
		`pushd gone; cd deeper; rm -rf *`:    true,
		`mkdir other; cd gone; echo >a`:      true,
		`cd src; rm -rf *`:                   false,
		`cd gone && ls && rm -rf *`:          false,
		`cd gone || exit; rm -rf *`:          false,
		`if cd gone; then rm -rf *; fi`:      false,
		`set -eu; cd gone; rm -rf *`:         false,
		`set -o errexit; cd gone; rm -rf *`:  false,
		`mkdir -p gone/a; cd gone; rm -rf *`: false,
		`cmake -B gone; cd gone; rm -rf *`:   false,
		`cd gone; rm -rf /ws/gone/*`:         false,
		`cd gone; cd /ws/src; rm -rf *`:      false,
		`(cd gone); cd src; rm -rf *`:        false,
	} {
		got := slices.ContainsFunc(analyse(text).Effects.Writes, func(w call.Write) bool {
			return w.AfterFailedCd && path.Dir(w.Path) == "/ws"
		})
		if got != astray {
			t.Errorf("%s: astray is %t", text, got)
		}
	}
}

func TestOnlyAWholeListingEmptiesAFolder(t *testing.T) {
	for text, empties := range map[string]bool{
		`ls -A | xargs rm -rf`:                         true,
		`rm -rf $(ls)`:                                 true,
		`find . | sort -r | xargs rm -r`:               true,
		`ls | grep old | xargs rm -rf`:                 false,
		`ls | head -3 | xargs rm -rf`:                  false,
		`ls -I src | xargs rm -rf`:                     false,
		`for f in $(ls); do old $f && rm -rf $f; done`: false,
		`ls | while read f; do rm -rf $f; done`:        false,
		`find . -name '*.a' | xargs rm -rf`:            false,
		`find . -maxdepth 1 -type f | xargs rm -rf`:    false,
	} {
		got := slices.ContainsFunc(analyse(text).Effects.Writes, func(w call.Write) bool {
			return w.Tree && path.Clean(w.Path) == "/ws"
		})
		if got != empties {
			t.Errorf("%s: empties is %t", text, got)
		}
	}
}
