package shell

import (
	"regexp"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"loopguard/internal/call"
)

// streams describes where one command reads and prints, after its redirections.
type streams struct {
	stdin    string
	failed   bool    // a redirection fails, so the command does not run
	diverted bool    // stdout does not reach the next command
	file     string  // where stdout goes instead, if that is a file
	op       call.Op // how that file is written
}

// redirect records the writes of a command's redirections, and returns its streams.
func (sc *scope) redirect(redirects []*syntax.Redirect, stdin string) streams {
	s := streams{stdin: stdin}
	for _, r := range redirects {
		if r.Op == syntax.Hdoc || r.Op == syntax.DashHdoc {
			s.stdin = sc.hereDocument(r)
			s.failed = strings.HasSuffix(s.stdin, failedExpansion+"\n")
			if s.failed {
				break
			}
			continue
		}
		target := sc.word(r.Word)
		switch {
		case r.Op == syntax.WordHdoc:
			s.stdin = target + "\n"
		case r.Op == syntax.RdrIn && (r.N == nil || r.N.Value == "0"):
			s.stdin = sc.Content(sc.Path(target))
		case r.Op == syntax.RdrIn || r.Op == syntax.DplIn:
		default:
			sc.redirectOutput(r, target, &s)
		}
	}
	return s
}

// redirectOutput records the write of one redirection such as >, >> or >&.
func (sc *scope) redirectOutput(r *syntax.Redirect, target string, s *streams) {
	op := call.Replace
	switch r.Op {
	case syntax.AppOut, syntax.AppAll, syntax.AppClob, syntax.AppAllClob:
		op = call.Append
	case syntax.RdrInOut:
		op = call.Modify
	}
	file := ""
	// ">&2" and ">&-" name a descriptor, but ">&name" writes to a file.
	if r.Op != syntax.DplOut || strings.Trim(target, "0123456789-") != "" {
		file = sc.Path(target)
		sc.WriteTo(target, call.Write{Op: op})
	}
	if r.N == nil || r.N.Value == "1" {
		s.diverted, s.file, s.op = true, file, op
	}
}

// hereDocument returns the text of a here-document, expanded unless its delimiter is quoted.
func (sc *scope) hereDocument(r *syntax.Redirect) string {
	if r.Hdoc == nil {
		return ""
	}
	text := r.Hdoc.Lit()
	if delimiter := r.Word.Lit(); delimiter != "" && !strings.Contains(delimiter, `\`) {
		e := expansion{sc: sc}
		for _, part := range r.Hdoc.Parts {
			// The body is expanded as if in double quotes, except that a backslash before a quote stays.
			if lit, ok := part.(*syntax.Lit); ok {
				part = &syntax.Lit{Value: strings.ReplaceAll(lit.Value, `\"`, `\\"`)}
			}
			e.parts([]syntax.WordPart{part}, true)
		}
		text = string(e.field)
	}
	sc.Spend(len(text))
	if r.Op == syntax.Hdoc {
		return text
	}
	return regexp.MustCompile(`(?m)^\t+`).ReplaceAllString(text, "") // as "<<-" asks
}
