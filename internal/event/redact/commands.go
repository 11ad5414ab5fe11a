package redact

import (
	"slices"
	"strings"
)

// This file finds the secrets that nothing names, because the program that is given them implies what they are.

// passwordOption is an option that takes a secret, but only for some programs.
type passwordOption struct {
	programs string // any one of these words marks the command
	options  string
	joined   bool // the value may follow a short option with no space, as in -psecret
	// onlyJoined means that the option asks for the secret if a space follows it.
	onlyJoined bool
}

var passwordOptions = []passwordOption{
	{programs: "mysql mysqldump mysqladmin mysqlimport mysqlsh mariadb mariadb-dump 7z 7za rar unrar", options: "-p",
		joined: true, onlyJoined: true},
	{programs: "sshpass login mongo mongosh mongodump mongorestore cqlsh cypher-shell twine unlock-keychain",
		options: "-p", joined: true},
	{programs: "sqlcmd bcp zip unzip ipmitool mosquitto_pub mosquitto_sub", options: "-P", joined: true},
	{programs: "redis-cli valkey-cli", options: "-a"},
	{programs: "curl", options: "-u --user -U --proxy-user -b --oauth2-bearer"},
	{programs: "http https xh", options: "-a"},
	{programs: "smbclient rpcclient", options: "-U"},
	{programs: "lftp", options: "-u"},
	{programs: "ldapsearch ldapadd ldapmodify ldapdelete add-generic-password add-internet-password", options: "-w"},
	{programs: "openssl nuget", options: "-k"},
	{programs: "ssh-keygen", options: "-N -P"},
}

// passwordOperand is a command whose operands are secrets, after the first few.
type passwordOperand struct {
	program, word string // the operands follow word
	names         int    // how many operands come before the secret
}

// isItsWord reports whether the operands follow w. The key of a setting may go on after a dot, as in pypi-token.pypi.
func (row passwordOperand) isItsWord(w word) bool {
	key, _, _ := strings.Cut(w.text, ".")
	return strings.EqualFold(key, row.word)
}

var passwordOperands = []passwordOperand{
	{"vault", "login", 0}, {"vault", "unseal", 0}, {"cargo", "login", 0}, {"snyk", "auth", 0},
	{"ngrok", "authtoken", 0}, {"ngrok", "add-authtoken", 0}, {"redis-cli", "auth", 0}, {"mysqladmin", "password", 0},
	{"rabbitmqctl", "add_user", 1}, {"rabbitmqctl", "change_password", 1}, {"wpa_passphrase", "wpa_passphrase", 1},
	{"htpasswd", "-b", 2}, {"htpasswd", "-bc", 2}, {"htpasswd", "-cb", 2}, {"htpasswd", "-nb", 1}, {"mc", "set", 3},
	{"pulumi", "--secret", 1}, {"machine", "password", 0}, {"poetry", "pypi-token", 0}, {"poetry", "http-basic", 1},
	{"sqlplus", "sqlplus", 0}, {"expdp", "expdp", 0}, {"impdp", "impdp", 0},
}

const (
	// A command stores a secret if one of storeNouns stands next to one of storeVerbs, or if it has one of storeWords.
	storeNouns = "secret secrets user-secrets kv env variable variables vault pass gopass secret-tool keyring versions"
	storeVerbs = "set put add create update patch write insert store"
	storeWords = "config:set env:set secrets:set put-parameter create-secret put-secret-value update-secret"
	// storeOptions take the value that is to be stored.
	storeOptions = "--body -b --value --string-value --secret-string --from-literal --data"
	// secretReaders mark a command that reads a secret from its standard input.
	secretReaders = "login signin auth chpasswd passwd smbpasswd htpasswd kinit cryptsetup ssh-add sshpass " +
		"--password-stdin --with-token --token-stdin --passphrase-fd --passwd-on-stdin"
)

// hideArguments masks the secrets among the arguments of a program that is known to take one.
func (m *masker) hideArguments(c command) {
	if slices.ContainsFunc(c.words, func(w word) bool { return w.text[0] == '-' }) {
		for _, row := range passwordOptions {
			m.hideOptions(c, row)
		}
	}
	for _, row := range passwordOperands {
		at := slices.IndexFunc(c.words, row.isItsWord)
		if at >= 0 && (command{words: c.words[:at+1]}).has(row.program) {
			m.hideOperand(c.words[at+1:], row.names)
		}
	}
	if arguments, isStore := c.storeArguments(); isStore {
		m.hideStored(arguments)
	}
}

// hideOptions masks the values of the row's options, from where the command names one of its programs.
func (m *masker) hideOptions(c command, row passwordOption) {
	isProgram := func(w word) bool { return isListed(row.programs, w.text[strings.LastIndexByte(w.text, '/')+1:]) }
	first := slices.IndexFunc(c.words, isProgram)
	if first < 0 {
		return
	}
	for _, w := range c.words[first:] {
		for option := range strings.SplitSeq(row.options, " ") {
			end := w.start + len(option)
			isJoined := !strings.HasPrefix(m.text[min(end, w.end):], " ")
			switch {
			case w.text == option && (isJoined || !row.onlyJoined),
				row.joined && isJoined && strings.HasPrefix(w.text, option):
				m.hideValue(end, isAnything)
			case strings.HasPrefix(w.text, option+"="):
				m.hideValue(end+1, isAnything)
			}
		}
	}
}

// hideOperand masks the operand that comes after that many names, unless a sentence goes on after it.
func (m *masker) hideOperand(arguments []word, names int) {
	isOption := func(w word) bool { return w.text[0] == '-' }
	for len(arguments) > 0 && isOption(arguments[0]) {
		arguments = arguments[1:]
	}
	if len(arguments) <= names || slices.ContainsFunc(arguments[:names+1], isOption) {
		return
	}
	value := m.argument(arguments[names])
	next := slices.IndexFunc(arguments, func(w word) bool { return w.start >= value.end })
	isLast := next < 0 || isOption(arguments[next]) || openingQuote(m.text[value.end:]) != ""
	if isLast || !consistsOf(m.at(value), isLower) {
		m.hide(value)
	}
}

// storeArguments returns the words that follow the verb, if the command puts a value in a store of secrets.
func (c command) storeArguments() (arguments []word, isStore bool) {
	for i := 1; i < len(c.words); i++ {
		before, this := c.words[i-1].text, c.words[i].text
		isPair := isListed(storeVerbs, this) && isListed(storeNouns, before) || before == "create" && this == "secret"
		if isPair || isListed(storeWords, this) {
			return c.words[i+1:], true
		}
	}
	return nil, false
}

// hideStored masks what a store is given: in an option, as NAME=VALUE, or as NAME VALUE.
func (m *masker) hideStored(arguments []word) {
	for _, w := range arguments {
		name, _, assigns := strings.Cut(strings.TrimPrefix(w.text, "--from-literal="), "=")
		switch {
		case isListed(storeOptions, w.text) && w.text != "--from-literal" && !assigns:
			m.hideValue(w.end, isAnything)
		case assigns && (!strings.HasPrefix(name, "-") || isListed(storeOptions, name)):
			m.hideValue(w.start+strings.Index(w.text, name+"=")+len(name)+1, isAnything)
		}
	}
	isName := func(text string) bool { return !consistsOf(text, isLower) && !containsAny(text, "=", "/") }
	if len(arguments) > 1 && arguments[0].text[0] != '-' && isName(arguments[0].text) {
		value := arguments[1]
		isRedirected := strings.ContainsAny(m.text[arguments[0].end:value.start], "<>")
		isEnvironment := isListed("production preview development", value.text)
		if !isRedirected && !isEnvironment && !strings.Contains(value.text, "=") {
			m.hideOperand(arguments, 1)
		}
	}
}

// readsSecret reports whether what the command reads from its standard input is a secret.
func (c command) readsSecret() bool {
	_, isStore := c.storeArguments()
	isSearch := len(c.words) > 0 && isListed("grep rg sed awk tee cat", c.words[0].text)
	return !isSearch && (isStore || c.has(secretReaders) || c.has("sudo") && c.has("-S"))
}

// hideInput masks what the command at that index reads: what is echoed into it, a here-string or a here-document.
func (m *masker) hideInput(index int) {
	for i := index - 1; i >= 0 && m.commands[i].isPiped && index-i < 5; i-- {
		m.hidePrinted(m.commands[i])
	}
	for _, w := range m.commands[index].words {
		switch before := strings.TrimRight(m.text[:w.start], ` -"'`); {
		case strings.HasSuffix(before, "<<<"):
			m.hideValue(len(before), isAnything)
		case strings.HasSuffix(before, "<<"):
			m.hideDocument(m.commands[index+1:], strings.TrimPrefix(w.text, "-"))
		}
	}
}

// hidePrinted masks the arguments of echo or printf, apart from options and a format.
func (m *masker) hidePrinted(c command) {
	first := slices.IndexFunc(c.words, func(w word) bool { return w.text == "echo" || w.text == "printf" })
	if first < 0 {
		return
	}
	for _, w := range c.words[first+1:] {
		isVariable := strings.HasSuffix(m.text[:w.start], "${")
		if strings.HasSuffix(m.text[:w.start], "$(") {
			return
		}
		if !isVariable && !isListed(`-n -e -ne -en %s %s\n`, w.text) {
			m.hide(m.argument(w))
		}
	}
}

// hideDocument masks each line of a here-document that is a single word, and so could be a secret.
func (m *masker) hideDocument(lines []command, delimiter string) {
	const mostLines = 100
	for _, line := range lines[:min(len(lines), mostLines)] {
		if len(line.words) != 1 || line.words[0].text == delimiter {
			return
		}
		m.hide(line.words[0].span)
	}
}
