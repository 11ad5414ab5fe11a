package child

import "testing"

func TestCmdLine(t *testing.T) {
	for _, test := range []struct {
		program string
		args    []string
		want    string
	}{
		{`C:\Windows\CMD.EXE`, []string{"/c", `type "src\a b.txt" && echo "x"`}, `cmd /d /s /c "type "src\a b.txt" && echo "x""`},
		{`C:\my npm\codex.cmd`, []string{"exec", "", `C:\a b\`, "a|b"}, `cmd /d /s /c ""C:\my npm\codex.cmd" exec "" "C:\a b\\" "a|b""`},
		{`C:\x.bat`, []string{`m="a|b"`}, `cmd /d /s /c ""C:\x.bat" ^^^"m=\^^^"a^^^|b\^^^"^^^""`},
		{`C:\Git\sh.exe`, []string{"-c", `echo "x"`}, ""},
	} {
		if got, ok := cmdLine(test.program, test.args); got != test.want || ok != (got != "") {
			t.Errorf("%s %q\n got: %s\nwant: %s", test.program, test.args, got, test.want)
		}
	}
}
