package redact

import (
	"slices"
	"strings"
)

// This file finds the secrets that stand alone, by how they look.

// shortestRandom is the length from which a word is masked only for looking random.
const shortestRandom = 20

// tokenPrefixes start the tokens of well-known services, some of which are too short or too regular to look random.
var tokenPrefixes = []string{
	"ghp_", "gho_", "ghs_", "ghu_", "ghr_", "github_pat_", "glpat-", "sk-", "sk_live_", "sk_test_", "rk_live_",
	"whsec_", "xox", "xapp-", "AKIA", "ASIA", "AIza", "ya29.", "eyJ", "npm_", "pypi-", "hf_", "hvs.", "dop_v1_",
	"shpat_", "SG.",
}

// usualNext lists, for each letter from a to z, the letters that often follow it in English words and in identifiers.
var usualNext = [26]string{
	"bcdfgiklmnprstuvy", "aeilorsuy", "acehiklorstu", "adeilorsu", "acdefgilmnpqrstvwxy", "aefilortu", "aehinorsu",
	"aeiort", "abcdefglmnoprstvxz", "aeosu", "eis", "adeilostuy", "abeimopsu", "acdefgiklnostuv", "abcdfgiklmnoprstuvw",
	"aeiloprstuy", "u", "acdefgiklmnorstuvy", "acehiklopstuwy", "acehiloprstuy", "abcefgilmnprst", "aeio", "aehinor",
	"eipt", "nps", "e",
}

// hideRandomWords masks each long word that looks random, unless it is a path, a commit's name or a digest.
func (m *masker) hideRandomWords() {
	for _, c := range m.commands {
		aboutDigests := c.has("git md5 md5sum shasum sha1sum sha512sum checksum digest hash commit integrity")
		for _, w := range c.words {
			for _, piece := range pieces(w) {
				isDigest := aboutDigests && consistsOf(piece.text, isHex)
				if isRandomWord(piece.text) && !isDigest {
					m.hide(piece.span)
				}
			}
		}
	}
}

// pieces cuts a word such as user:secret or name=secret into what could be a token. It leaves out a URL, which url.go
// reads, and what is marked as a digest.
func pieces(w word) (found []word) {
	isTokenPart := func(r rune) bool { return isLetter(r) || isDigit(r) || strings.ContainsRune(`+/\_-.~`, r) }
	for rest := w.text; len(rest) >= 16; {
		rest = strings.TrimLeftFunc(rest, func(r rune) bool { return !isTokenPart(r) })
		if hasAnyPrefix(rest, "//", "sha1-", "sha256", "sha384", "sha512", "md5:", "h1:") {
			break
		}
		start := w.end - len(rest)
		after := strings.TrimLeftFunc(rest, isTokenPart)
		piece := strings.TrimRight(rest[:len(rest)-len(after)], ".")
		found = append(found, word{span{start, start + len(piece)}, piece})
		rest = after
	}
	return found
}

func isRandomWord(text string) bool {
	isToken := len(text) >= 16 && hasAnyPrefix(text, tokenPrefixes...) && !isIdentifier(text)
	return isToken || !isPath(text) && !hasExtension(text) && looksRandom(text, shortestRandom)
}

// isIdentifier reports whether text is short words in lower case, as in npm_config_cache or sk-learn-tutorial.
func isIdentifier(text string) bool {
	isShortWord := func(part string) bool { return len(part) <= 12 && consistsOf(part, isLower) }
	all := strings.FieldsFunc(text, func(r rune) bool { return r == '_' || r == '-' })
	return !slices.ContainsFunc(all, func(part string) bool { return !isShortWord(part) })
}

// looksRandom reports whether text has a stretch of at least that length in which about half of the characters are a
// surprise after the one before. In random text about 70% are, and in an identifier about 20%.
func looksRandom(text string, shortest int) bool {
	if len(text) < shortest || isCommitName(text) || isUUID(text) {
		return false
	}
	longestPart := 0
	for part := range strings.FieldsFuncSeq(text, func(r rune) bool { return !isLetter(r) && !isDigit(r) }) {
		longestPart = max(longestPart, len(part))
		isKey := len(part) >= 32 && consistsOf(part, isHex) && !isCommitName(part)
		if isKey && strings.ContainsFunc(part, isLetter) && strings.ContainsFunc(part, isDigit) {
			return true
		}
	}
	// Short parts in one case are a name such as 20261225-073210-k3f9 or x86_64-w64-mingw32.
	isMixedCase := strings.ContainsFunc(text, isLower) && strings.ContainsFunc(text, isUpper)
	if longestPart < 8 || longestPart < min(shortest, 16) && !isMixedCase {
		return false
	}
	return mostSurprises(text) >= 0.5
}

// mostSurprises returns the share of surprising pairs of characters, in the stretch of text that has most of them.
func mostSurprises(text string) float64 {
	const stretch = 24
	var surprises []int
	for i := 1; i < len(text); i++ {
		a, b := rune(text[i-1]), rune(text[i])
		switch {
		case !isLetter(a) && !isDigit(a) || !isLetter(b) && !isDigit(b):
		case isSurprise(a, b):
			surprises = append(surprises, 1)
		default:
			surprises = append(surprises, 0)
		}
	}
	count, most := 0, 0
	for i, surprise := range surprises {
		count += surprise
		if i >= stretch {
			count -= surprises[i-stretch]
		}
		most = max(most, count)
	}
	return float64(most) / float64(max(1, min(stretch, len(surprises))))
}

func isSurprise(a, b rune) bool {
	const toLower = 'a' - 'A'
	switch {
	case a == b:
		return false
	case isDigit(a) || isDigit(b):
		return isDigit(a) != isDigit(b)
	case isLower(a) && isUpper(b):
		return true
	}
	return !strings.ContainsRune(usualNext[(a|toLower)-'a'], b|toLower)
}

func isHex(r rune) bool { return isDigit(r) || 'a' <= r && r <= 'f' || 'A' <= r && r <= 'F' }

// isCommitName reports whether text is a commit's name, whole or abbreviated, or a range of two.
func isCommitName(text string) bool {
	for name := range strings.SplitSeq(text, "..") {
		name = strings.TrimLeft(name, ".")
		isLength := len(name) <= shortestRandom || len(name) == 40 || len(name) == 64
		if !isLength || !consistsOf(name, isHex) || strings.ContainsFunc(name, isUpper) {
			return false
		}
	}
	return true
}

func isUUID(text string) bool {
	return len(text) == 36 && text[8] == '-' && text[13] == '-' && consistsOf(strings.ReplaceAll(text, "-", ""), isHex)
}

// isPath tells a path from Base64, which has slashes too, but no dots or dashes, and no ordinary words between them.
func isPath(text string) bool {
	segments := strings.FieldsFunc(text, func(r rune) bool { return r == '/' || r == '\\' })
	isWord := func(segment string) bool { return len(segment) >= 3 && consistsOf(segment[1:], isLower) }
	return strings.ContainsAny(text, `/\`) && !strings.Contains(text, "+") &&
		(strings.ContainsAny(text, ".-_~") || slices.ContainsFunc(segments, isWord))
}

// hasExtension reports whether text ends as a file's or a host's name does.
func hasExtension(text string) bool {
	dot := strings.LastIndexByte(text, '.')
	extension := text[dot+1:]
	return dot >= 0 && len(extension) <= 4 && consistsOf(extension, isLower) && !isListed(secretParts, extension)
}

// hidePrivateKeys masks the body of each private key in PEM form, whose last line may be too short to look random.
func (m *masker) hidePrivateKeys() {
	isBody := func(r rune) bool { return isLetter(r) || isDigit(r) || strings.ContainsRune(`+/=\`, r) }
	for rest := m.text; ; {
		var found bool
		if _, rest, found = strings.Cut(rest, "PRIVATE KEY-----"); !found {
			return
		}
		for {
			line := strings.TrimLeft(rest, " \t\r\n")
			rest = strings.TrimLeftFunc(line, isBody)
			next := strings.TrimLeft(rest, " \t\r\n")
			isLast := strings.HasPrefix(next, "-----END")
			if len(line)-len(rest) < shortestRandom && !isLast {
				break
			}
			m.hide(span{len(m.text) - len(line), len(m.text) - len(rest)})
			if isLast {
				break
			}
		}
	}
}
