package ignore

import (
	"strings"
	"unicode/utf8"
)

// This file bridges the differences between git's patterns and those of doublestar, which matches them.

// spell returns a name as patterns are matched against it. Git matches bytes, and folds the case of ASCII letters
// only, so each byte becomes a character of its own.
func spell(name string, foldsCase bool) string {
	isOther := func(r rune) bool { return r >= utf8.RuneSelf || foldsCase && lower(byte(r)) != byte(r) }
	if !strings.ContainsFunc(name, isOther) {
		return name
	}
	var spelt strings.Builder
	for _, b := range []byte(name) {
		if foldsCase {
			b = lower(b)
		}
		spelt.WriteRune(rune(b))
	}
	return spelt.String()
}

func lower(b byte) byte {
	if 'A' <= b && b <= 'Z' {
		return b - 'A' + 'a'
	}
	return b
}

// toGlob translates a pattern of git's. It reports false for one that can match nothing.
func toGlob(line string, foldsCase bool) (glob string, isValid bool) {
	for rest := line; rest != ""; {
		first := rest[:1]
		rest = rest[1:]
		switch first {
		case "*":
			after := strings.TrimLeft(rest, "*")
			glob += stars(glob, after != rest, after)
			rest = after
		case "[":
			var class byteSet
			if class, rest, isValid = readClass(rest, foldsCase); !isValid {
				return "", false
			}
			glob += class.glob()
		case `\`:
			if rest == "" {
				return "", false
			}
			glob += literal(rest[:1], foldsCase)
			rest = rest[1:]
		case "?":
			glob += first
		default:
			glob += literal(first, foldsCase)
		}
	}
	return glob, glob != ""
}

// literal quotes a byte that doublestar gives a meaning to. To git, braces are plain characters.
func literal(char string, foldsCase bool) string {
	if strings.Contains(`*?[]{}\`, char) {
		return `\` + char
	}
	return spell(char, foldsCase)
}

// stars translates a run of stars. Several cross folders only if they stand for whole names, and at the end they
// stand for at least one.
func stars(before string, areSeveral bool, after string) string {
	switch {
	case !areSeveral || before != "" && !strings.HasSuffix(before, "/"):
		return "*"
	case after == "":
		return "**/*"
	case after[0] == '/':
		return "**"
	}
	return "*"
}

// byteSet is the bytes that a class such as [a-z] matches.
type byteSet [256]bool

func (s *byteSet) add(from, to byte) {
	for b := int(from); b <= int(to); b++ {
		s[b] = true
	}
}

// glob spells the set out, so that none of doublestar's own rules for classes applies.
func (s *byteSet) glob() string {
	glob := []rune{'['}
	for b, isIn := range s {
		if isIn {
			glob = append(glob, '\\', rune(b))
		}
	}
	return string(append(glob, ']'))
}

// readClass reads a class, from after its opening bracket. No class matches a slash.
func readClass(text string, foldsCase bool) (class byteSet, rest string, isValid bool) {
	isNegated := strings.HasPrefix(text, "!") || strings.HasPrefix(text, "^")
	if isNegated {
		text = text[1:]
	}
	// A closing bracket that comes first is a member.
	for isFirst := true; isFirst || !strings.HasPrefix(text, "]"); isFirst = false {
		if text, isValid = class.readMember(text); !isValid {
			return class, "", false
		}
	}
	for b := byte('A'); b <= 'Z' && foldsCase; b++ {
		class[lower(b)] = class[lower(b)] || class[b]
	}
	for b := range class {
		class[b] = class[b] != isNegated && b != '/'
	}
	return class, text[1:], class != byteSet{}
}

// readMember adds a byte, a range or a named class to the set.
func (s *byteSet) readMember(text string) (rest string, isValid bool) {
	if inside, isOpened := strings.CutPrefix(text, "[:"); isOpened {
		inside, rest, _ = strings.Cut(inside, "]")
		if name, isNamed := strings.CutSuffix(inside, ":"); isNamed {
			ranges := namedRanges(name)
			for i := 0; i < len(ranges); i += 2 {
				s.add(ranges[i], ranges[i+1])
			}
			return rest, ranges != ""
		}
	}
	from, rest, isValid := readByte(text)
	s.add(from, from)
	if end, isRange := strings.CutPrefix(rest, "-"); isRange && !strings.HasPrefix(end, "]") {
		var to byte
		to, rest, isValid = readByte(end)
		s.add(from, to)
	}
	return rest, isValid
}

func readByte(text string) (b byte, rest string, isValid bool) {
	text = strings.TrimPrefix(text, `\`)
	if text == "" {
		return 0, "", false
	}
	return text[0], text[1:], true
}

// namedRanges gives the first and the last byte of each range in a class such as [:digit:], or "" for no such class.
func namedRanges(name string) string {
	return map[string]string{
		"alnum": "09AZaz", "alpha": "AZaz", "blank": "  \t\t", "cntrl": "\x00\x1f\x7f\x7f", "digit": "09",
		"graph": "!~", "lower": "az", "print": " ~", "punct": "!/:@[`{~", "space": "  \t\n\r\r", "upper": "AZ",
		"xdigit": "09AFaf",
	}[name]
}
