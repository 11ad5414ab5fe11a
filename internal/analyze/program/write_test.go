package program_test

import (
	"reflect"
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
	{"apply_patch '*** Add File: f\n*** Update File: g\n*** Delete File: h'", "create f; edit g; remove h"},
	{"apply_patch '*** Update File: f\n*** Move to: g\n*** Move File: h -> i'", "move f; replace g; move h; replace i"},
	{`python -c "open('f','a'); open('g','w'); open('h','r+'); open('i','x')"`,
		"append f; replace g; edit h; create i"},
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

func TestADiscardNamesItsRepositoryPathsAndKind(t *testing.T) {
	for text, want := range map[string]*call.Discard{
		`git -C /t reset --hard`:     {Kind: call.Changes, Repo: "/t"},
		`git checkout -f main`:       {Kind: call.Changes, Repo: "/ws"},
		`git checkout -f -- a src`:   {Kind: call.Changes, Repo: "/ws", Paths: []string{"a", "src"}},
		`git checkout main Makefile`: {Kind: call.Changes, Repo: "/ws", Paths: []string{"Makefile"}},
		`git restore a`:              {Kind: call.Changes, Repo: "/ws", Paths: []string{"a"}},
		`git clean -f a`:             {Kind: call.UntrackedFiles, Repo: "/ws", Paths: []string{"a"}},
		`git clean -fd`:              {Kind: call.UntrackedFolders, Repo: "/ws", Paths: []string{"."}},
		`git stash clear`:            {Kind: call.Stashes, Repo: "/ws"},
		`ssh far git reset --hard`:   {Kind: call.Changes},
		`git checkout main`:          nil,
		`git checkout src`:           nil,
		`git restore --staged .`:     nil,
	} {
		var got *call.Discard
		for _, d := range analyse(text).Effects.Dangers {
			got = d.Discard
		}
		if !reflect.DeepEqual(got, want) {
			t.Errorf("%s: got %+v, want %+v", text, got, want)
		}
	}
}
