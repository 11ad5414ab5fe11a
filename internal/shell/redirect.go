package shell

import (
	"path/filepath"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"loopguard/internal/call"
)

// streams is where one command reads and prints.
type streams struct {
	stdin    string
	diverted bool   // stdout does not reach the next command
	file     string // where it goes instead, if that is a file
	appends  bool
}

func (a *Analyser) redirect(sc *scope, redirects []*syntax.Redirect, stdin string) streams {
	s := streams{stdin: stdin}
	for _, r := range redirects {
		if r.Op == syntax.Hdoc || r.Op == syntax.DashHdoc {
			s.stdin = a.hereDocument(sc, r)
			continue
		}
		target := a.word(sc, r.Word)
		switch {
		case r.Op == syntax.WordHdoc:
			s.stdin = target + "\n"
		case r.Op == syntax.RdrIn && (r.N == nil || r.N.Value == "0"):
			s.stdin = a.content(locate(sc.dir, target))
		case r.Op == syntax.RdrIn || r.Op == syntax.DplIn:
		default:
			a.output(sc, r, target, &s)
		}
	}
	return s
}

func (a *Analyser) output(sc *scope, r *syntax.Redirect, target string, s *streams) {
	file := ""
	if r.Op != syntax.DplOut || strings.Trim(target, "0123456789-") != "" {
		file = locate(sc.dir, target)
		a.write(sc, call.Write{Path: file})
	}
	if r.N == nil || r.N.Value == "1" {
		s.diverted, s.file, s.appends = true, file, r.Op == syntax.AppOut || r.Op == syntax.AppAll
	}
}

// deliver sends a command's output where it was redirected, and returns what is left for the next command.
func (a *Analyser) deliver(s streams, out string) string {
	if !s.diverted {
		return out
	}
	if s.file != "" {
		a.save(s.file, out, s.appends)
	}
	return ""
}

func (a *Analyser) hereDocument(sc *scope, r *syntax.Redirect) string {
	if r.Hdoc == nil {
		return ""
	}
	text := r.Hdoc.Lit()
	if delimiter := r.Word.Lit(); delimiter != "" && !strings.Contains(delimiter, `\`) {
		e := expansion{a: a, sc: sc}
		for _, part := range r.Hdoc.Parts {
			if lit, ok := part.(*syntax.Lit); ok { // here a backslash before a quote stays
				part = &syntax.Lit{Value: strings.ReplaceAll(lit.Value, `\"`, `\\"`)}
			}
			e.parts([]syntax.WordPart{part}, true)
		}
		text = string(e.field)
	}
	a.spend(len(text))
	if r.Op == syntax.Hdoc {
		return text
	}
	var b strings.Builder
	for line := range strings.Lines(text) {
		b.WriteString(strings.TrimLeft(line, "\t"))
	}
	return b.String()
}

// save notes what a command has put in a file, in case a later one runs it.
func (a *Analyser) save(file, text string, appends bool) {
	if isStream(file) || !filepath.IsAbs(file) {
		return
	}
	if a.originOf(text).download { // once it is a file, it can be read before it is run
		text = unknownLine
	}
	if appends {
		before, ok := a.written[filepath.Clean(file)]
		if !ok {
			before = unknownLine
		}
		text = before + text
	}
	if len(text) > maxText {
		text = unknownLine
	}
	if a.spend(len(text)) {
		a.remember(file, text)
	}
}

func (a *Analyser) remember(file, text string) {
	if a.written == nil {
		a.written = map[string]string{}
	}
	a.written[filepath.Clean(file)] = text
}

// content stands for a file's text. The file is read only if something runs that text.
func (a *Analyser) content(file string) string {
	if text, ok := a.written[filepath.Clean(file)]; ok {
		return text
	}
	switch {
	case file == "/dev/null":
		return ""
	case !known(file):
		return unknownLine
	}
	return a.tag(origin{file: file}) + "\n"
}

// isStream reports whether writing to path changes no file.
func isStream(path string) bool {
	name, ok := strings.CutPrefix(path, "/dev/")
	first, _, _ := strings.Cut(name, "/")
	return ok && inList("null zero stdin stdout stderr tty fd pts tcp udp", first) || strings.HasPrefix(path, "/proc/self/fd/")
}

// write records a write, unless nothing is known of its place.
func (a *Analyser) write(sc *scope, w call.Write) {
	if !filepath.IsAbs(w.Path) || isStream(w.Path) || !a.spend(len(w.Path)) {
		return
	}
	w.Remote, w.By = sc.remote, sc.command
	if w.Path == "/proc/sysrq-trigger" {
		a.operateOn(sc, call.Service{Manager: call.Machine})
	}
	if w.Later = sc.later; !sc.inProject {
		a.Effects.Writes = append(a.Effects.Writes, w)
	}
}
