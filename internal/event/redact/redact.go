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

// passwordFlag is a flag that takes a password, but only for one program.
type passwordFlag struct{ program, flag string }

// separators are the characters between words.
const separators = " \t\n\"'`&?;,(){}|<>"

// Secrets masks what looks like a credential. It masks single values only,
// so it cannot hide a command from the person who approves it.
func Secrets(text string) string {
	var b strings.Builder
	s := masker{text: text}
	for rest := text; rest != ""; {
		gap := len(rest) - len(strings.TrimLeft(rest, separators))
		before := rest[:gap]
		rest = rest[gap:]
		end := strings.IndexAny(rest, separators)
		if end < 0 {
			end = len(rest)
		}
		startsCommand := strings.ContainsAny(before, "\n&;|(`")
		valueWasEmpty := s.afterEquals && strings.HasPrefix(before, " ")
		if startsCommand || valueWasEmpty {
			s.secretNext = false
		}
		if s.secretNext && rest[:end] != ":" {
			end = max(end, quotedLength(before, rest))
		}
		b.WriteString(before + s.maskWord(rest[:end]))
		rest = rest[end:]
	}
	return b.String()
}

// quotedLength returns the length of the value at the start of text, if before has opened a quote, and else 0.
// A value that could run a command gives 0 too, since masking all of it would hide that command.
func quotedLength(before, text string) int {
	quote := strings.TrimLeft(before, " :")
	if quote != `'` && quote != `"` {
		return 0
	}
	value, _, isClosed := strings.Cut(text, quote)
	if !isClosed || strings.ContainsAny(value, "$`\n") {
		return 0
	}
	return len(value)
}

// masker masks a text word by word, and remembers whether the last word announced a secret.
type masker struct {
	text        string
	secretNext  bool // the next word is a secret's value
	afterEquals bool // the last word was NAME=, so a space ends the value
}

// maskWord returns the word with any secret in it masked. A variable such as $TOKEN stays, since it only names a
// secret.
func (s *masker) maskWord(word string) string {
	lower := strings.ToLower(word)
	expected := s.secretNext
	s.secretNext, s.afterEquals = false, false
	name, value, assigns := strings.Cut(word, "=")
	switch {
	case word == "" || word[0] == '$':
	case word == ":" && expected, lower == "bearer" || expected && slices.Contains(authSchemes, lower):
		s.secretNext = true
	case expected && word[0] != '-', isToken(word):
		return mask
	case assigns && isSecretName(name) && value == "":
		s.secretNext, s.afterEquals = true, true
	case assigns && isSecretName(name) && value[0] != '$':
		return name + "=" + mask
	case assigns && !strings.Contains(name, "://"):
		return name + "=" + s.maskWord(value[:min(len(value), 4096)]) + value[min(len(value), 4096):]
	case strings.Contains(word, "://"):
		return withoutUserinfo(word)
	case strings.HasPrefix(word, "-p") && len(word) > 2 && containsAny(s.text, "mysql", "mariadb"):
		return "-p" + mask
	default:
		s.secretNext = s.precedesSecret(word)
	}
	return word
}

// precedesSecret reports whether the word is an option, a header or a JSON key whose value is a secret.
func (s *masker) precedesSecret(word string) bool {
	isJSONKey := strings.Contains(word, "_") && strings.Contains(s.text, word+`":`)
	isLabel := strings.HasPrefix(word, "--") || strings.HasSuffix(word, ":") || strings.EqualFold(word, "password")
	namesSecret := (isLabel || isJSONKey) && isSecretName(word) && !strings.HasSuffix(word, "-stdin")
	isFlag := func(f passwordFlag) bool { return word == f.flag && strings.Contains(s.text, f.program) }
	return namesSecret || slices.ContainsFunc(passwordFlags, isFlag)
}

func isSecretName(name string) bool {
	name = strings.ToLower(name)
	return name == "key" || name == "pass" || containsAny(name, secretNames...)
}

// isToken reports whether the word starts as a well-known service's tokens do, and is long enough to be one.
func isToken(word string) bool {
	return len(word) >= 16 &&
		slices.ContainsFunc(secretPrefixes, func(p string) bool { return strings.HasPrefix(word, p) })
}

func containsAny(text string, parts ...string) bool {
	return slices.ContainsFunc(parts, func(part string) bool { return strings.Contains(text, part) })
}

// withoutUserinfo masks the password in a URL. It masks the user's name too if that is long or stands alone, since it
// may then be a token.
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
		case printing || isQuotedText(word):
			word = "…"
		default:
			printing = word == "echo" || word == "printf"
		}
		b.WriteString(word)
	}
	return b.String()
}

// isQuotedText reports whether a shell word looks like a quoted sentence or piece of code, and not like a file's name.
func isQuotedText(word string) bool {
	return strings.ContainsAny(word, `'"`) && (len(word) > 60 || strings.ContainsAny(word, " \n("))
}

// wordEnd returns the length of the word, or the one separator, that text starts with.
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
