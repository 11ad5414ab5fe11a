package e2e

import (
	"regexp"
	"testing"
	"time"

	"loopguard/test/kit"
)

// These are losses that no look at the disk before the call would show.

func TestWhatIsReallyLostComesBack(t *testing.T) {
	t.Parallel()
	const mine = "the only copy"
	for _, tt := range []struct{ before, command, lost string }{
		// The call fills the folder that it then takes from.
		{"mkdir gen; touch gen/other", "git show HEAD:README.md >gen/notes && cp gen/* .", "notes"},
		{"", "git clone -q . up && cp -r up/* .", "src/app.py"},
		{"mkdir stage; touch stage/other", "git archive HEAD | tar -xC stage && cp -r stage/. .", "src/app.py"},
		{"", "mkdir st && echo x >st/notes && mv st/* .", "notes"},
		{"echo 'mkdir out; echo x >out/notes' >gen.sh", "sh -c '. ./gen.sh' && cp out/* .", "notes"},
		{"mkdir old", "mv notes old/ && rm old/*", "notes"},
		{"", "mkdir old && mv notes old && rm old/notes", "notes"},
		{"", "mv notes a && mv a b && rm b", "notes"},
		{"git archive HEAD >all.tar", "tar xf all.tar", "src/app.py"},
		{"git archive HEAD:src >all.tar", "tar -xf all.tar -C src", "src/app.py"},
		{"echo old >app.log; git add app.log; git commit -qm log; cp notes app.log", "rm app.log", "app.log"},

		// The call changes what git ignores before it cleans.
		{"echo data/ >>.gitignore; mkdir data; cp notes data/a", "git stash && git clean -fd", "data/a"},
		{"mkdir data; echo '*.csv' >data/.gitignore; git add data; cp notes data/a.csv", "git reset -q --hard; git clean -fd", "data/a.csv"},
		{"git branch bare HEAD~", "git checkout -q bare && git clean -fd", ".env"},

		// Git takes an ignored file for worthless.
		{"", "git checkout -q old", ".env"},
		{"", "git switch -q old", ".env"},
		{"git branch -m old gone; git remote add origin .; git update-ref refs/remotes/origin/old gone", "git switch -q old", ".env"},
		{"", "git merge -q old", ".env"},
		{"", "git cherry-pick old", ".env"},
		{"", "git reset -q --keep old", ".env"},
		{"git branch -qu old", "git pull -q", ".env"},

		{"", "yes | git checkout -p src/app.py", "src/app.py"},
		{"", "yes | git restore -p", "src/app.py"},
		{"", "git add -A && git commit -qm wip && git reset -q --hard HEAD~1", "notes"},
		{"cp notes README.md.bak", "sed -i.bak s/a/b/ README.md", "README.md.bak"},
		{"cp notes README.md.gz", "gzip -f README.md", "README.md.gz"},
		{"echo x | gzip >notes.gz", "gzip -df notes.gz", "notes"},
	} {
		t.Run(tt.command, func(t *testing.T) {
			t.Parallel()
			w := withAnOldBranch(t)
			for _, name := range []string{".env", "notes", "src/app.py"} {
				w.Write(name, mine)
			}
			w.Hook(kit.Bash("true")).Passes()
			w.Run("loopguard", "saves", "--forget", "all").Want(0) // Only the call's own save may give the file back.
			w.Run("sh", "-ec", tt.before).Want(0)
			really(w, tt.command)
			if w.Exists(tt.lost) && w.Read(tt.lost) == mine {
				t.Fatal("nothing was lost")
			}
			w.Run("loopguard", "restore", tt.lost).Want(0)
			if got := w.Read(tt.lost); got != mine {
				t.Errorf("%s is now %q", tt.lost, got)
			}
		})
	}
}

// withAnOldBranch ignores .env, which the branch old tracks.
func withAnOldBranch(t *testing.T) *kit.World {
	w := kit.New(t)
	w.Write(".gitignore", ".env\n")
	w.Git("add", ".")
	w.Git("commit", "-qm", "ignore")
	w.Git("switch", "-qc", "old")
	w.Write(".env", "theirs")
	w.Git("add", "-f", ".env")
	w.Git("commit", "-qm", "track")
	w.Git("switch", "-q", "-")
	return w
}

func TestACheckoutThatMeetsNothingSavesNothing(t *testing.T) {
	t.Parallel()
	w := withAnOldBranch(t)
	w.Write("notes", "mine")
	wantSaves(w, map[string]string{"git checkout old": "", "git merge missing": "", "git pull": "", "cp src/* .": ""})
	w.Write("src/.env", "mine")
	wantSaves(w, map[string]string{"git sparse-checkout set docs": "src/.env"})
}

func TestGitIsFreeInAFolderThatTheCallMakes(t *testing.T) {
	w := project(t)
	w.Hook(kit.Bash(`cd "$(mktemp -d)" && git clone {ws} copy && cd copy && git reset --hard && git clean -fd`)).Passes()
	if got := explainIn(w, `cd "$(pick)" && git reset --hard`); got.Rule != "git.discard" {
		t.Errorf("in an unknown folder: %+v", got)
	}
}

func TestNoSaveExpiresByALimitThatCouldNotBeRead(t *testing.T) {
	t.Parallel()
	for config, kept := range map[string]int{"days = 90": 1, "days = 90\n[": 1, "days = '90'": 1, "max_size = '500'": 1, "": 0} {
		w := kit.New(t)
		really(w, "rm README.md")
		record := savesDir + "/entries/" + savesOf(w)[0].ID + ".json"
		then := time.Now().AddDate(0, -2, 0).Format(time.DateOnly)
		w.Write(record, regexp.MustCompile(`\d{4}-\d\d-\d\dT`).ReplaceAllString(w.Read(record), then+"T"))
		makeSweepDue(w)
		w.Config("[saves]\n" + config)
		if got := len(savesOf(w)); got != kept || w.Exists(record) != (kept == 1) {
			t.Errorf("%q lists %d saves", config, got)
		}
	}
}
