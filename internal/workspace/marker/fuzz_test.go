package marker

import (
	"strings"
	"testing"
	"unicode/utf8"
)

func FuzzMarker(f *testing.F) {
	f.Add("pid=4242\nlstart=Fri Dec 25 07:32:10 2026\nstarted=2026-12-25T07:32:10Z\nrun=20261225-073210-k3f9\n")
	f.Add("\ufeff pid = 7 \r\nlstart=Sat Dec  5 07:32:10 2026\r\n")
	f.Add("\xff\xfep\x00i\x00d\x00=\x001\x00")
	f.Fuzz(func(t *testing.T, text string) {
		same := func(how string, a, b Marker) {
			if a.PID != b.PID || a.Lstart != b.Lstart || a.Run != b.Run {
				t.Errorf("%s: %+v became %+v", how, a, b)
			}
		}
		m := Parse([]byte(text))
		same("written again", m, Parse(m.format()))
		if utf8.ValidString(text) {
			same("saved on Windows", m, Parse([]byte("\ufeff"+strings.ReplaceAll(text, "\n", "\r\n"))))
		}
	})
}
