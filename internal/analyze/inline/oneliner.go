package inline

import (
	"strings"

	"loopguard/internal/call"
)

// Agents write only short programs in Perl, Ruby and awk, so the scanner reads those from left to right, and follows
// no loop and no function. A variable is known only while it has been given one value. The reading ends at
// syntax that the lexer does not know, because what follows may be a string or a body that never runs.

func (lang Language) isOneLiner() bool   { return lang.isPerlOrRuby() || lang == Awk }
func (lang Language) isPerlOrRuby() bool { return lang == Perl || lang == Ruby }

// stopsReadingAt reports whether a word defines a function, or starts one of Perl's quotes, such as s/a/b/.
func (lang Language) stopsReadingAt(word token) bool {
	switch lang {
	case Perl:
		return word.is("sub", "q", "qq", "qx", "qr", "m", "s", "y", "tr")
	case Ruby:
		return word.is("def")
	}
	return lang == Awk && word.is("function")
}

// giveUp drops the rest of the code. The token that it returns makes the call that was being read partly unknown.
func (l *lexer) giveUp() token {
	l.rest = ""
	return token{kind: opaqueToken}
}

func (l *lexer) atHeredoc() bool {
	hasTag := isLetter(l.at(2)) || oneOf(l.at(2), "~-\"'`")
	return l.lang.isPerlOrRuby() && strings.HasPrefix(l.rest, "<<") && hasTag
}

// atDocumentation reports whether a line starts Perl's or Ruby's embedded documentation or data.
func (l *lexer) atDocumentation() bool {
	isDirective := l.at(0) == '=' && isLetter(l.at(1))
	isData := strings.HasPrefix(l.rest, "__END__") || strings.HasPrefix(l.rest, "__DATA__")
	return l.lang.isPerlOrRuby() && (isDirective || isData)
}

// perlLibrary needs no `use` before a module's functions, because a one-liner loads its modules with -M.
var perlLibrary = library{
	{"open", perlOpen},
	{"mkdir make_path", makesDir},
	{"unlink rmdir", removesEach},
	{"remove_tree rmtree File.Path.remove_tree File.Path.rmtree", removesTree},
	{"rename move File.Copy.move", moves},
	{"copy File.Copy.copy", copies},
	{"chdir CORE.chdir Cwd.chdir", changeDir},
	{"system exec", runShellOrArgv},
	{"kill", killSignalFirst},
}

var rubyLibrary = library{
	{"File.open File.new open CSV.open", openFile},
	{"File.write File.binwrite IO.write", replaces},
	{"FileUtils.touch", appends},
	{"Dir.mkdir FileUtils.mkdir FileUtils.mkdir_p", makesDir},
	{"File.delete File.unlink FileUtils.rm FileUtils.rm_f", removesEach},
	{"FileUtils.rm_r FileUtils.rm_rf", removesTree},
	{"File.rename FileUtils.mv", moves},
	{"FileUtils.cp", copies},
	{"Dir.chdir FileUtils.cd FileUtils.chdir chdir cd", rubyChangeDir},
	{"system exec spawn", runShellOrArgv},
	{"Process.kill", killSignalFirst},
	{"SQLite3.Database.new SQLite3.Database.open", opensDatabaseFile},
	{"PG.connect", connectsToServer},
	{"ActiveRecord.Base.connection.execute", queriesProjectDatabase},
	{"File.join", joinPlainly},
}

var awkLibrary = library{
	{"system", runShell},
}

// perlOpen reads both open(F, ">", "name") and open(F, ">name").
func perlOpen(s *scanner, a arguments) value {
	mode := strings.TrimSpace(a.at(1).String())
	target := a.at(2)
	if len(a) == 2 {
		target = textOf(strings.TrimLeft(mode, "+<> "))
	}
	isStream := strings.HasPrefix(strings.TrimLeft(mode, "+<>"), "&") || target.text == "-"
	switch {
	case isStream:
	case strings.HasPrefix(mode, "+<"):
		s.touch(Edit, target)
	case strings.HasPrefix(strings.TrimPrefix(mode, "+"), ">>"):
		s.touch(Append, target)
	case strings.HasPrefix(strings.TrimPrefix(mode, "+"), ">"):
		s.touch(Replace, target)
	}
	return value{}
}

// rubyChangeDir makes the working folder unknown, because Ruby goes back at the end of the call's block,
// and the scanner does not look for that end.
func rubyChangeDir(s *scanner, _ arguments) value {
	return changeDir(s, arguments{textOf(call.Unknown)})
}

// runShellOrArgv is system in Perl and Ruby: one text goes to a shell, and several do not.
func runShellOrArgv(s *scanner, a arguments) value {
	argv := s.texts(a...)
	if len(argv) == 1 {
		return s.runShellText(argv[0], a)
	}
	return s.runArgv(argv, a)
}

// awkPrint reads a print statement, the only place where ">" redirects. In brackets, ">" still compares.
func (s *scanner) awkPrint(c *cursor) {
	s.items(c.until(">", ">>", ";"))
	switch {
	case c.accept(">"):
		s.touch(Replace, s.expression(c))
	case c.accept(">>"):
		s.touch(Append, s.expression(c))
	}
}

// forgetDeclared reads the words that introduce a variable, and makes a variable unknown if it gets its value
// from a loop, a block or the input. An earlier variable may have had the same name.
func (s *scanner) forgetDeclared(c *cursor) {
	if s.lang == Ruby && c.accept("|") {
		s.bind(c.until("|"), value{}, s.assign)
		c.next()
	}
	for c.accept("my", "our", "local", "for", "foreach", "getline") {
		if !c.at(1).is("=") && !c.peek().is("my") {
			s.bind(cursor{c.peek()}, value{}, s.assign)
		}
	}
}
