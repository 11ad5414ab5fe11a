package inline

import (
	"errors"
	"strings"
	"testing"
	"time"

	"loopguard/internal/call"
)

// A row is code with its operations, and a twin that looks like it and does nothing.
type row struct {
	lang             Language
	code, want, twin string
}

var rows = []row{
	{Python, `json.dump(d, open('a','w'), indent=2)`, "replace a", `json.load(open('w')); open('a', 'rb')`},
	{Python, `print('x', file=open('a', mode='a'))`, "append a", `print("open('a','w')") # open('a','w')`},
	{Python, "with open(f'{\"src\"}/a', 'r+') as f:\n  f.write('x')", "replace src/a", "'''\nopen('a','w')\n'''\nsys.stdout.write(f'{x:#x}')"},
	{Python, "import pathlib\nt = pathlib.Path('src') / 'a.go'\nt.write_text('')\nt.parent.mkdir()", "replace src/a.go; mkdir src", "t = 'a'\nt.replace('a', 'b'); [1].remove(1)"},
	{Python, "from pathlib import Path as P\n(P.home() / 'a').replace('b')", "exec mv,--,/home/u/a,b", "from pathlib import Path\nPath('a').read_text().replace('a','b')"},
	{Python, "from os import remove\nfor f in ['a', 'b']: remove(f)", "remove a; remove b", "def remove(f): pass\nremove('a')"},
	{Python, "from pathlib import Path\nfor p in Path('src').rglob('*.py'):\n    if p:\n        p.unlink()", "remove src/…", "if False:\n  os.remove('a')"},
	{Python, `[os.remove(f) for f in glob.glob('*.c') if f]`, "remove ./…", `[f for f in glob.glob('*.c')]`},
	{Python, "for r, d, fs in os.walk('src'):\n for f in fs: os.remove(os.path.join(r, f))", "remove src/…/…", "os.walk('src')"},
	{Python, "p = 'a'\ndef f(p):\n  open(p, 'w')\nf(g())\nf('b')", "replace …; replace b", "def f():\n  open('a', 'w')\nprint(1)"},
	{Python, "if x:\n  p = 'a'\nelse:\n  p = 'b'\nopen(p, 'w')", "replace …", "f = lambda: os.remove('a')"},
	{Python, "import subprocess as sp\nc = ['rm']\nsp.run(c + ['b'], cwd='d')", "exec rm,b in d", "from mine import subprocess\nsubprocess.run(['rm'])"},
	{Python, `subprocess.run('rm ' 'a', shell=True)`, "shell rm a", `x = 'rm a'`},
	{Python, `os.kill(os.getppid(), signal.SIGKILL); os.kill(-7, 0)`, "exec kill,-s,KILL,--,42; exec kill,-s,0,--,-7", `os.getppid()`},
	{Python, "from hermes_tools import terminal\nterminal('ls ' + sys.argv[1])", "shell ls arg", `terminal('ls')`},
	{Python, "for k, v in {'a': 1, b: 2}.items(): open(k, 'w')", "replace a; replace …", "for k, v in {'a': 'r'}.items(): open(k, v)"},
	{Node, "for (const [k, v] of Object.entries({'a': 1})) fs.writeFileSync(k, v)", "replace a", "Object.entries({rm: 'a'})"},
	{Python, `sqlite3.connect('a').cursor().execute('b')`, "query file:ab", `parser.execute('b')`},
	{Node, `new (require('pg').Pool)({database: 'a'}).query('b')`, "query ab", `require('pg').Pool(); /a/.exec('b')`},
	{Node, `const {PrismaClient} = require('@prisma/client'); new PrismaClient().$executeRawUnsafe('b')`, "query b", `db.query('b')`},
	{Ruby, `PG.connect(dbname: 'a').exec('b')`, "query ab", `PG.connect(dbname: 'a').escape('b')`},
	{Python, `fileinput.input('a', inplace=True)`, "replace a", `fileinput.input('a')`},
	{Python, "with tempfile.TemporaryDirectory() as d:\n  os.chdir(d)\n  open(os.environ['HOME'] + '/a', 'x')", "chdir /tmp/…; create /home/u/a", `open(1, 'w')`},
	{Node, `require('fs').writeFileSync('a', x)`, "replace a", `/fs.rmSync('a')/.exec(x); // fs.rmSync('a')`},
	{Node, "import { appendFile as add } from 'node:fs/promises'\nconst d: string = 'src'\nawait add(`${d}/a`, '')", "append src/a", "console.log(`fs.rmSync('a')`)"},
	{Node, `const {rmSync} = require('fs'); ['a','b'].forEach(f => rmSync(f, {recursive: true}))`, "rmtree a; rmtree b", `const f = () => fs.rmSync('a')`},
	{Node, `function go() { for (const f of fs.readdirSync('src')) fs.unlinkSync(path.join('src', f)) } go()`, "remove src/…", `function go() { fs.unlinkSync('a') }`},
	{Node, `const cwd = 'd', cp = require('child_process'); cp.execSync('ls', {cwd}); cp.spawn('rm', ['a'])`, "shell ls in d; exec rm,a", `const fs = {rm() {}}; fs.rm('a')`},
	{Node, `(async () => { await fs.promises.rename('a', 'b') })()`, "exec mv,--,a,b", `fs.openSync('a', 'r'); fs.writeFileSync(1, 'a')`},
	{Node, `(await import('fs')).mkdirSync('a'); process.kill(process.ppid)`, "mkdir a; exec kill,-s,TERM,--,42", `class A { go() { fs.rmSync('a') } }`},
	{Node, "await Bun.write('a', ''); Deno.removeSync('b')", "replace a; remove b", `Bun.file('a').text()`},
	{Perl, `open(my $fh, ">>", "a") or die; open F, ">b" or die; print $fh "x";`, "append a; replace b", `open(my $fh, "<", "a"); open(O, ">&STDOUT"); print <$fh>`},
	{Perl, `my $f = 'a'; unlink $f, 'b'`, "remove a; remove b", `$h{unlink} = 1; print if /system("x")/; s/a/unlink "b"/`},
	{Perl, "system 'rm', 'a'; system('ls'); kill 9, 42", "exec rm,a; shell ls; exec kill,-s,9,--,42", "print <<EOT, q(`ls`);\nunlink 'a';\nEOT\n"},
	{Perl, `use File::Copy qw(copy); copy('a', 'b')`, "exec cp,--,a,b", `sub copy { 1 } copy('a', 'b')`},
	{Ruby, `File.open("a", "w") { |f| f.puts 1 }; File.write "#{ENV['HOME']}/b", ''`, "replace a; replace /home/u/b", `puts File.open("a", "r:utf-8").read; puts 'File.write("a")'`},
	{Ruby, "f = 'a'\nif x\n  FileUtils.rm_rf f if f\nend", "rmtree a", "def go\n  if x\n    1\n  end\n  File.delete 'a'\nend"},
	{Ruby, "system 'rm', 'a', chdir: 'd'\nProcess.kill :TERM, 7", "exec rm,a in d; exec kill,-s,TERM,--,7", "puts <<~X\n  system 'ls'\nX\n"},
	{Ruby, "n = x/2\nFile.write('a/b', <<~X)\n  File.delete('c')\nX\n", "replace a/b", `'a'.delete('a'); puts %q(File.delete('a'))`},
	{Awk, `/^#/ { print > "a" }`, "replace a", `$1 > 3 { print ($1 > 3), "> a" } /print > "a"/`},
	{Awk, `BEGIN { d = "out" } { if ($2) print $1 >> d "/" $1 }`, "append out/…", "{ print $1\n x = $2 > 3 }"},
	{Awk, `BEGIN { system("rm " "a") }`, "shell rm a", `function f() { system("ls") }`},
}

func testContext() Context {
	return Context{Dir: "/ws", Args: []string{"arg"}, Getenv: func(name string) string {
		switch name {
		case "HOME":
			return "/home/u"
		case "PPID":
			return "42"
		}
		return call.Unknown
	}}
}

func show(ops []Op) string {
	var lines []string
	for _, op := range ops {
		line := string(op.Kind) + " " + op.Path + op.Text + strings.Join(op.Argv, ",")
		if op.Dir != "" {
			line += " in " + op.Dir
		}
		lines = append(lines, line)
	}
	return call.Show(strings.Join(lines, "; "))
}

func TestScan(t *testing.T) {
	for _, r := range rows {
		for code, want := range map[string]string{r.code: r.want, r.twin: ""} {
			if ops, err := Scan(r.lang, code, testContext()); err != nil || show(ops) != want {
				t.Errorf("%s\n got %q, %v\nwant %q", code, show(ops), err, want)
			}
		}
	}
}

// Syntax that the scanner does not follow must give an unknown value or nothing, and never a stale or a partial one.
func TestWhatIsNotFollowedIsUnknown(t *testing.T) {
	for _, r := range []row{
		{lang: Python, code: "c = ['git', 'clean', '-f']\nc.append('-n')\nsubprocess.run(c)"},
		{lang: Python, code: `os.system('git clean -f %s' % '-n'); os.system('git clean -f {}'.format('-n'))`},
		{lang: Python, code: "def f(): return '/tmp/a'\nopen(f(), 'w')", want: "replace …"},
		{lang: Python, code: "p = 'a'\np, q = '/tmp/a', 'b'\nopen(p, 'w')", want: "replace …"},
		{lang: Python, code: "os.environ['HOME'] = '/tmp'\nshutil.rmtree(os.getenv('HOME'))", want: "rmtree …"},
		{lang: Python, code: `psycopg.connect('dbname=%s' % 'a_test').execute('DROP TABLE a')`},
		{lang: Python, code: `subprocess.run(['rm', 'a'], cwd=f())`, want: "exec rm,a in …"},
		{lang: Python, code: `psycopg.connect(f'dbname={f()}').execute('DROP TABLE a')`},
		{lang: Python, code: `subprocess.run(['black', 'src'] + '--check'.split())`},
		{lang: Node, code: `fs.rmSync(path.join(fs.mkdtempSync('/tmp/a'), 'b'))`, want: "remove /tmp/a…/b"},
		{lang: Node, code: `const o = {go() { fs.rmSync('a') }}`},
		{lang: Perl, code: `my $f = 'a'; $f =~ /b/; unlink $f, "a$g", 'a' . $g`, want: "remove …; remove …; remove …"},
		{lang: Perl, code: `my $f = 'a'; for my $f (@ARGV) { unlink $f } $x->unlink('a')`, want: "remove …"},
		{lang: Ruby, code: `f = 'a'; x.each { |f| File.delete(f) }`, want: "remove …"},
		{lang: Ruby, code: "if x\n  f = '/tmp/a'\nelse\n  f = 'a'\nend\nFile.delete f", want: "remove …"},
		{lang: Ruby, code: `f = 'a'; f.sub!('a', '/tmp/a'); File.delete f`, want: "remove …"},
		{lang: Ruby, code: `Dir.chdir('src') { 1 }; File.delete 'a'`, want: "chdir …; remove a"},
		{lang: Awk, code: `BEGIN { f = "a"; getline f; print > f }`, want: "replace …"},
	} {
		if ops, err := Scan(r.lang, r.code, testContext()); err != nil || show(ops) != r.want {
			t.Errorf("%s\n got %q, %v\nwant %q", r.code, show(ops), err, r.want)
		}
	}
}

func TestDeepCodeKeepsEarlierOperations(t *testing.T) {
	for depth, want := range map[int]error{190: nil, 300: errTooDeep} {
		ops, err := Scan(Python, "os.remove('a')\n"+strings.Repeat("(", depth), testContext())
		if !errors.Is(err, want) || show(ops) != "remove a" {
			t.Errorf("depth %d: got %q, %v", depth, show(ops), err)
		}
	}
}

func TestHugeValueIsUnknown(t *testing.T) {
	ops, _ := Scan(Python, "a='x'\n"+strings.Repeat("a=a+a\n", 17)+"open(a,'w')", testContext())
	if len(ops) != 1 || call.Known(ops[0].Path) {
		t.Errorf("got %d operations, or a known path", len(ops))
	}
}

func TestWorkIsBounded(t *testing.T) {
	loops := strings.Repeat("for (a of [1,2,3,4]) ", 50)
	for _, unit := range []string{"a ", "a.", "a=a+a;", "a=[a,a];", "a=>", "<<A ", "-", "if x\n", "a,", loops + "f();"} {
		for lang := Python; lang <= Awk; lang++ {
			start := time.Now()
			_, _ = Scan(lang, "a='x';"+strings.Repeat(unit, 1<<15/len(unit)), testContext())
			if took := time.Since(start); took > 3*time.Second {
				t.Errorf("language %d took %v on %q", lang, took, unit)
			}
		}
	}
}

func FuzzScan(f *testing.F) {
	for _, r := range rows {
		f.Add(uint8(r.lang), r.code)
		f.Add(uint8(r.lang), r.twin)
	}
	f.Fuzz(func(t *testing.T, lang uint8, code string) {
		ops, _ := Scan(Language(lang%6), code, testContext())
		for _, op := range ops {
			if op.Kind == Exec && len(op.Argv) == 0 {
				t.Error("an Exec has no command")
			}
		}
	})
}
