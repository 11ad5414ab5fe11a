// Package redact takes secrets and file contents out of a command before it is stored or sent anywhere.
package redact

import (
	"slices"
	"strings"
)

const mask = "[redacted]"

var (
	secretNames = []string{
		"token", "secret", "passw", "pwd", "_pass", "-pass", "apikey", "_key", "-key",
		"credential", "authorization", "cookie", "signature",
	}
	secretPrefixes = []string{
		"ghp_", "gho_", "ghs_", "ghu_", "github_pat_", "glpat-", "sk-", "sk_live_", "xox",
		"AKIA", "ASIA", "AIza", "eyJ", "npm_", "hf_",
	}
	authSchemes   = []string{"bearer", "basic", "token"}
	passwordFlags = []passwordFlag{
		{"sshpass", "-p"}, {"redis-cli", "-a"}, {"login", "-p"}, {"mongo", "-p"}, {"sqlcmd", "-P"},
		{"curl", "-u"}, {"curl", "--user"},
	}
)

type passwordFlag struct{ program, flag string }

const gaps = " \t\n\"'`&?;,(){}|<>"

// Secrets masks what looks like a credential. It masks single values only,
// so it cannot hide a command from the person who approves it.
func Secrets(text string) string {
	var b strings.Builder
	s := scanner{text: text}
	for rest := text; rest != ""; {
		gap := len(rest) - len(strings.TrimLeft(rest, gaps))
		before := rest[:gap]
		rest = rest[gap:]
		end := strings.IndexAny(rest, gaps)
		if end < 0 {
			end = len(rest)
		}
		if strings.ContainsAny(before, "\n&;|(`") || s.glued && strings.HasPrefix(before, " ") {
			s.expects = false
		}
		if quote := strings.TrimLeft(before, " :"); s.expects && rest[:end] != ":" && (quote == `'` || quote == `"`) {
			if closing := strings.Index(rest, quote); closing > end && !strings.ContainsAny(rest[:closing], "$`\n") {
				end = closing // a quoted value with spaces in it
			}
		}
		b.WriteString(before + s.word(rest[:end]))
		rest = rest[end:]
	}
	return b.String()
}

type scanner struct {
	text    string
	expects bool // the next word is a secret's value
	glued   bool // and it follows with no space between
}

func (s *scanner) word(word string) string {
	lower := strings.ToLower(word)
	expected := s.expects
	s.expects, s.glued = false, false
	name, value, assigns := strings.Cut(word, "=")
	switch {
	case word == "" || word[0] == '$':
	case word == ":" && expected, lower == "bearer" || expected && slices.Contains(authSchemes, lower):
		s.expects = true
	case expected && word[0] != '-', isToken(word):
		return mask
	case assigns && isSecretName(name) && value == "":
		s.expects, s.glued = true, true
	case assigns && isSecretName(name) && value[0] != '$':
		return name + "=" + mask
	case assigns && !strings.Contains(name, "://"):
		return name + "=" + s.word(value[:min(len(value), 4096)]) + value[min(len(value), 4096):]
	case strings.Contains(word, "://"):
		return withoutUserinfo(word)
	case strings.HasPrefix(word, "-p") && len(word) > 2 && containsAny(s.text, "mysql", "mariadb"):
		return "-p" + mask
	default:
		s.expects = s.announces(word)
	}
	return word
}

// announces reports whether a secret follows the word: an option, a header or a JSON key.
func (s *scanner) announces(word string) bool {
	isLabel := strings.HasPrefix(word, "--") || strings.HasSuffix(word, ":") || strings.EqualFold(word, "password") ||
		strings.Contains(word, "_") && strings.Contains(s.text, word+`":`)
	isFlag := func(f passwordFlag) bool { return word == f.flag && strings.Contains(s.text, f.program) }
	return isLabel && isSecretName(word) && !strings.HasSuffix(word, "-stdin") ||
		slices.ContainsFunc(passwordFlags, isFlag)
}

func isSecretName(name string) bool {
	name = strings.ToLower(name)
	return name == "key" || name == "pass" || containsAny(name, secretNames...)
}

func isToken(word string) bool {
	return len(word) >= 16 &&
		slices.ContainsFunc(secretPrefixes, func(p string) bool { return strings.HasPrefix(word, p) })
}

func containsAny(text string, parts ...string) bool {
	return slices.ContainsFunc(parts, func(part string) bool { return strings.Contains(text, part) })
}

func withoutUserinfo(url string) string {
	scheme, rest, _ := strings.Cut(url, "://")
	host, _, _ := strings.Cut(rest, "/")
	at := strings.LastIndexByte(host, '@')
	if at < 0 || scheme == "ssh" && !strings.Contains(host[:at], ":") {
		return url
	}
	if user, _, ok := strings.Cut(host[:at], ":"); ok && len(user) < 16 {
		return scheme + "://" + user + ":" + mask + rest[at:]
	}
	return scheme + "://" + mask + rest[at:]
}

// Contents cuts out of a command that writes files whatever could be their text:
// here-documents, what echo prints, and quoted sentences.
func Contents(command string) string {
	if i := strings.Index(command, "<<"); i >= 0 {
		command = command[:i] + "<<…"
	}
	var b strings.Builder
	for printing := false; command != ""; {
		end := wordEnd(command)
		word := command[:end]
		command = command[end:]
		switch isOperator := strings.ContainsAny(word[:1], "\n;&|<>()"); {
		case isOperator:
			printing = false
		case word == " ":
		case printing || strings.ContainsAny(word, `'"`) && (len(word) > 60 || strings.ContainsAny(word, " \n(")):
			word = "…"
		default:
			printing = word == "echo" || word == "printf"
		}
		b.WriteString(word)
	}
	return b.String()
}

// wordEnd is the length of the word, or the one separator, that text starts with.
func wordEnd(text string) int {
	var quote byte
	for i := 0; i < len(text); i++ {
		switch c := text[i]; {
		case c == '\\' && quote != '\'':
			i++
		case quote != 0:
			if c == quote {
				quote = 0
			}
		case c == '\'' || c == '"':
			quote = c
		case strings.IndexByte(" \n;&|<>()", c) >= 0:
			return max(i, 1)
		}
	}
	return len(text)
}
