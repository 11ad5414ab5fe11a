package weaken

import (
	"regexp"
	"strings"
)

// Each of these matches even when it is not closed. One that could fail at the end of the file would be tried
// again from every later opening, in quadratic time.
const (
	slashComment = `//.*|/\*(?s:.*?)(?:\*/|\z)`
	hashComment  = `#.*`
	quoted       = `"(?:\\(?s:.)|[^"\\\n])*"?|'(?:\\(?s:.)|[^'\\\n])*'?`
	longQuoted   = `"(?:\\(?s:.)|[^"\\])*"?`
	tripleQuoted = `"""(?s:\\.|.)*?(?:"""|\z)|'''(?s:\\.|.)*?(?:'''|\z)`
	heredoc      = `<<[-~]?['"]?[A-Z_]{2,}(?s:.*?)(?:\n[ \t]*[A-Z_]{2,}$|\z)`
	slashed      = `[(,=:] ?/(?:\\.|[^/*\\\n])(?:\\.|[^/\\\n])*/?` // a regular expression, where no division can be
)

var (
	goSyntax   = syntaxOf(slashComment, quoted, "`[^`]*`?")
	jsSyntax   = syntaxOf(slashComment, quoted, slashed, "`(?:\\\\(?s:.)|[^`\\\\])*`?")
	jvmSyntax  = syntaxOf(slashComment, tripleQuoted, quoted, "`[^`\n]*`?")
	rustSyntax = syntaxOf(slashComment, longQuoted, `'(?:\\.|[^'\\])'`,
		`\bb?r(?:"[^"]*"?|#"(?s:.*?)(?:"#|\z)|##+"(?s:.*?)(?:"##|\z))`)
	hashSyntax  = syntaxOf(hashComment, tripleQuoted, quoted)
	rubySyntax  = syntaxOf(hashComment+`|^=begin(?s:.*?)(?:^=end|\z)|^__END__(?s:.*)`, heredoc, quoted, slashed)
	shellSyntax = syntaxOf(`(?:^|[ \t])#.*`, heredoc, longQuoted, `'[^']*'?|\\.`)
	xmlSyntax   = syntaxOf(`<!--(?s:.*?)(?:-->|\z)`, `<!\[CDATA\[`)
)

func syntaxOf(comment string, literals ...string) *regexp.Regexp {
	return re("(" + comment + ")|" + strings.Join(literals, "|"))
}

// source is a file in two forms with the same offsets.
type source struct {
	text string // comments are spaces
	code string // and every byte of a literal, its newlines too, is a double quote
}

func mask(syntax *regexp.Regexp, file string) source {
	text, code := []byte(file), []byte(file)
	for _, m := range syntax.FindAllStringSubmatchIndex(file, -1) {
		for i := m[0]; i < m[1]; i++ {
			switch {
			case m[2] >= 0 && file[i] != '\n':
				text[i], code[i] = ' ', ' '
			case m[2] < 0 && (i > m[0] || !strings.Contains("(,=:", file[i:i+1])): // slashed starts a byte early
				code[i] = '"'
			}
		}
	}
	return source{string(text), string(code)}
}

// squeeze drops the spacing and the empty lines, which change nothing that runs.
func squeeze(text string) string {
	var lines []string
	for line := range strings.Lines(strings.ReplaceAll(text, "\\\n", " ")) {
		if words := strings.Fields(line); len(words) > 0 {
			lines = append(lines, strings.Join(words, " "))
		}
	}
	return strings.Join(lines, "\n")
}

func indentOf(line string) int { return len(line) - len(strings.TrimLeft(line, " \t")) }
