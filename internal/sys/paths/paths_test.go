package paths

import "testing"

func TestJoinOnWindows(t *testing.T) {
	rules := Rules{Windows: true, Home: `C:\Users\dev`, Temp: `C:\Users\dev\Temp`}
	for name, want := range map[string]string{
		`src\a.txt`:           "D:/Shop/src/a.txt",
		`..\a`:                "D:/Shop/../a",
		`c:\Work/a`:           "C:/Work/a",
		`C:\`:                 "C:/",
		`d:src`:               "D:/Shop/src",
		`C:src`:               "C:/src",
		`\Temp\x`:             "D:/Temp/x",
		`/`:                   "D:/",
		`/c`:                  "C:/",
		`/c/Work`:             "C:/Work",
		`/cygdrive/c/Work`:    "C:/Work",
		`/tmp`:                "C:/Users/dev/Temp",
		`/tmp/x`:              "C:/Users/dev/Temp/x",
		`/tmpl/x`:             "D:/tmpl/x",
		`/dev/stderr`:         "/dev/stderr",
		`nul`:                 "/dev/null",
		`\\.\NUL`:             "/dev/null",
		`null`:                "D:/Shop/null",
		`~`:                   "C:/Users/dev",
		`~\a`:                 "C:/Users/dev/a",
		`~a`:                  "D:/Shop/~a",
		`\\?\C:\a`:            "C:/a",
		`\\nas\files\a\b`:     `\\nas\files/a/b`,
		`//nas/files/a`:       `\\nas\files/a`,
		`\\?\UNC\nas\files\a`: `\\nas\files/a`,
	} {
		if got := rules.Join(`D:\Shop`, name); got != want || !IsAbs(got) {
			t.Errorf("%s: got %s, want %s", name, got, want)
		}
	}
}

func TestPOSIXReadsNothingIntoAWindowsName(t *testing.T) {
	for _, name := range []string{`C:\a`, "NUL", `~\a`, `\\nas\files`} {
		if got := (Rules{Home: "/home/u"}).Join("/ws", name); got != "/ws/"+name {
			t.Errorf("%s: got %s", name, got)
		}
	}
}

func TestCleanStopsAtTheVolume(t *testing.T) {
	for name, want := range map[string]string{
		"C:/a/../..": "C:/", `\\nas\files/../a`: `\\nas\files/a`, "/a/../..": "/",
	} {
		if got := Clean(name); got != want {
			t.Errorf("%s: got %s, want %s", name, got, want)
		}
	}
}

func TestRelative(t *testing.T) {
	for _, test := range []struct{ root, name, want string }{
		{`C:\Work\Shop`, `c:/work/SHOP/src\A.txt`, "src/A.txt"},
		{`C:\Work\Shop`, `C:\Work\Shop2`, ""},
		{`C:\`, `C:\`, "."},
		{`C:\`, `D:\a`, ""},
		{"/", "/a", "a"},
		{"/ws", `/ws\a`, ""},
	} {
		if got, ok := Relative(test.root, test.name); ok != (test.want != "") || ok && got != test.want {
			t.Errorf("%+v: got %q, %v", test, got, ok)
		}
	}
}

func TestOnlyMacOSIgnoresCaseAndUnicodeForm(t *testing.T) {
	for name, want := range map[string]string{
		"/users/JOS\u00c9/a/B": "a/B", "/Users/Jose\u0301": ".", "/Users/Jose/a": "", "/users/jos\u00e92/a": "", "/users": "",
	} {
		const root = "/Users/Jos\u00e9"
		if got, ok := (Rules{MacOS: true}).Relative(root, name); ok != (want != "") || ok && got != want {
			t.Errorf("%s: got %q, %v", name, got, ok)
		}
		if _, ok := (Rules{}).Relative(root, name); ok {
			t.Errorf("on Linux, %s is in %s", name, root)
		}
	}
}
