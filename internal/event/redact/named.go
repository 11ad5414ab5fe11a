package redact

import (
	"slices"
	"strings"
)

// This file finds a value by the name before it. How much the value must look like a secret depends on how surely the
// two belong together: not at all in TOKEN=value, but much in "fix the token refresh".

const (
	// secretEndings end a part of a secret's name, as in PGPASSWORD or authtoken.
	secretEndings = "password passwd passphrase passcode token secret apikey accesskey secretkey privatekey " +
		"credential credentials authorization cookie signature requirepass storepass keypass masterauth"
	// secretParts name a secret only as a whole part, since they also end ordinary words.
	secretParts = "pass pwd pw key auth pat jwt sig otp totp passin passout"
	// secretLists end the name of several secrets. A plural alone more often counts something, as in max_tokens.
	secretLists = "apikeys apitokens authtokens accesstokens accesskeys secretkeys"
	// aboutSecret ends the name of something that only describes a secret, as in TOKEN_FILE or --secret-id.
	aboutSecret = "file path dir id name arn url uri endpoint host type kind length len size count limit stdin fd " +
		"env ttl expiry expires timeout policy helper provider mode method header field user username " +
		"enabled required ref"
	// ordinaryKeys come before "key" in the name of something that is no secret.
	ordinaryKeys = "primary foreign sort cache public partition idempotency object hash range unique row tag map host"
	authSchemes  = "bearer basic token digest apikey bot"
	// linkingWords may stand between a name and its value: "the password is", "IDENTIFIED BY".
	linkingWords = "is was to of as by be with"
	// notValues follow a secret's name in code and in prose.
	notValues = "true false null nil none undefined string str flag option and or is to the for in if from"
)

// hideNamedValues masks each value in the command that follows a name for a secret.
func (m *masker) hideNamedValues(c command) {
	managesByName := c.has("kubectl oc docker podman helm") && c.has("get describe delete edit patch rm create")
	isSetting := c.has("set setx setenv config configure config:set") && len(c.words) <= 10
	for i, w := range c.words {
		m.hideAssigned(w)
		switch {
		case strings.Contains(w.text, "=") || managesByName && isListed("secret", w.text):
		case isSetting && isSettingName(c, i):
			m.hideValue(w.end, isAnything)
		case isListed("bearer login identified", w.text) || namesSecret(w.text):
			m.hideAfterName(w)
		}
	}
}

// hideAssigned masks the value in a word such as TOKEN=value, --env=TOKEN=value or X-Api-Key:value.
func (m *masker) hideAssigned(w word) {
	start := w.start
	for i := w.start; i < w.end; i++ {
		sign := m.text[i]
		if sign != '=' && sign != ':' {
			continue
		}
		name, rest := m.text[start:i], m.text[i+1:]
		start = i + 1
		switch {
		case hasAnyPrefix(rest, " ", "=", ":", "//") || !namesSecret(name):
		case sign == '=' && slices.Equal(parts(name), []string{"key"}):
			// A bare "key" names a table's key as often as a secret, and no secret key is short.
			m.hideValue(start, func(value string) bool { return len(value) >= 6 })
		case sign == '=':
			m.hideValue(start, isAnything)
		default:
			m.hideValue(start, looksSecret)
		}
	}
}

// hideAfterName masks the value that follows a name, as in --token value, "token": "value", token = 'value' and
// PASSWORD 'value'.
func (m *masker) hideAfterName(name word) {
	after := m.text[name.end:]
	isQuotedName := openingQuote(after) != ""
	rest := strings.TrimLeft(after, `\"'`)
	rest = strings.TrimLeft(rest, " \t")
	value := strings.TrimLeft(rest, ":=>")
	sign := rest[:len(rest)-len(value)]
	start := len(m.text) - len(value)
	switch {
	case strings.HasSuffix(name.text, ":"):
		m.hideLabelled(name, name.end)
	case isListed(": = := =>", sign):
		m.hideLabelled(name, start)
	case sign != "" || !strings.HasPrefix(after, " ") && !isQuotedName:
	case strings.HasPrefix(name.text, "-"):
		m.hideValue(start, isAnything)
	case isQuotedName:
		m.hideValue(start, looksSecret)
	default:
		m.hideInSentence(name, start)
	}
}

// hideLabelled masks the value of a header, a field or a variable. A plain word that starts a sentence is no value.
func (m *masker) hideLabelled(name word, start int) {
	value, isQuoted := m.value(start)
	rest := m.text[value.end:]
	rest = rest[:min(len(rest), longestValue)]
	switch {
	case !isQuoted && isListed(authSchemes, m.at(value)):
		m.hideValue(value.end, isAnything)
	case !isQuoted && isListed("cookie: set-cookie:", name.text) && strings.Contains(m.at(value), "="):
		m.hideCookies(value.start)
	case isQuoted || rest == "" || hasAnyPrefix(rest, "\n", "\r", `"`, `'`, `\"`):
		m.hideValue(start, isAnything)
	default:
		m.hideValue(start, looksSecret)
	}
}

// hideCookies masks each cookie in a list such as "a=1; b=2".
func (m *masker) hideCookies(start int) {
	for {
		cookie, _ := m.value(start)
		if !strings.Contains(m.at(cookie), "=") {
			return
		}
		m.hide(cookie)
		if !strings.HasPrefix(m.text[cookie.end:], ";") {
			return
		}
		start = cookie.end + 1
	}
}

// hideInSentence masks what follows a name with no sign between them, as in prose, SQL and a program's subcommands.
func (m *masker) hideInSentence(name word, start int) {
	value, isQuoted := m.value(start)
	if !isQuoted && isListed(linkingWords, m.at(value)) {
		start = value.end
		_, isQuoted = m.value(start)
	}
	// A quoted word after "key" or "login" is seldom a secret: "the key 'name' is missing".
	if isQuoted && !isListed(secretParts+" login signature cookie", name.text) {
		m.hideValue(start, func(value string) bool { return !isPath(value) })
	} else {
		m.hideValue(start, looksSecret)
	}
}

// hideValue masks the value at start if it passes the test, and is neither an option nor a piece of code.
func (m *masker) hideValue(start int, test func(value string) bool) {
	value, isQuoted := m.value(start)
	text := m.at(value)
	isCode := strings.HasPrefix(m.text[value.end:], "(") || isListed(notValues, text) ||
		hasAnyPrefix(text, "process.env", "os.environ", "{")
	isOption := strings.HasPrefix(text, "-") && m.text[value.start-1] != '='
	if (isQuoted || !isCode && !isOption) && test(text) {
		m.hide(value)
	}
}

// isSettingName reports whether the command's word i names a secret that the command sets to the next word, as in
// "aws configure set aws_secret_access_key VALUE".
func isSettingName(c command, i int) bool {
	name := c.words[i].text
	isLast := len(c.words) == i+2 || len(c.words) > i+2 && strings.HasPrefix(c.words[i+2].text, "-")
	isKey := len(parts(name)) > 1 || c.has("config configure") && c.has("set")
	return i > 0 && isLast && isKey && !strings.HasPrefix(name, "-") && namesSecret(name)
}

// namesSecret reports whether name is that of a variable, an option or a field whose value is a secret.
func namesSecret(name string) bool {
	// PWD is the working folder, and "PASS:" starts a test's result.
	if len(name) > 200 || name == "PWD" || name == "PASS:" {
		return false
	}
	name = name[strings.LastIndexAny(name, `/\`)+1:]
	all := parts(name)
	switch {
	case len(all) == 0 || hasExtension(name):
		return false
	case len(all) > 1 && slices.Contains(all, "webhook") && isListed("url uri webhook", all[len(all)-1]):
		return true
	case isListed(secretLists, strings.Join(all[max(0, len(all)-2):], "")):
		return true
	case isListed(aboutSecret, all[len(all)-1]) || isListed("no with ask", all[0]):
		return false
	}
	for i, part := range all {
		isOrdinaryKey := part == "key" && i > 0 && isListed(ordinaryKeys, all[i-1])
		isLast := i == len(all)-1 || consistsOf(all[i+1], isDigit)
		if endsInSecret(part) || isListed(secretParts, part) && !isOrdinaryKey && (isLast || i > 0) {
			return true
		}
	}
	return false
}

func endsInSecret(part string) bool {
	for ending := range strings.SplitSeq(secretEndings, " ") {
		if strings.HasSuffix(part, ending) {
			return true
		}
	}
	return false
}

// parts cuts a name such as API_KEY, --api-key or apiKey into its words, in lower case.
func parts(name string) []string {
	var b strings.Builder
	previous := ' '
	for _, r := range name {
		if isLower(previous) && isUpper(r) || isLetter(previous) && isDigit(r) {
			b.WriteByte(' ')
		}
		b.WriteRune(r)
		previous = r
	}
	return strings.FieldsFunc(strings.ToLower(b.String()), func(r rune) bool { return !isLetter(r) && !isDigit(r) })
}

func isAnything(string) bool { return true }

// looksSecret reports whether a value is unlike the words of a sentence: it mixes letters with digits or symbols.
func looksSecret(value string) bool {
	value = strings.TrimRight(value, ".:!?")
	isTerm := len(value) < 12 &&
		hasAnyPrefix(strings.ToLower(value), "sha", "base64", "oauth", "argon", "pbkdf", "utf", "ed25519", "http")
	isMixed := strings.ContainsFunc(value, isLetter) && strings.ContainsAny(value, "0123456789!@#%^*")
	isAddress := strings.Contains(value, "://") || hasExtension(value) || isPath(value)
	return len(value) >= 6 && isMixed && !isAddress && !isTerm || looksRandom(value, 10)
}
