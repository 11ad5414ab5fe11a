package redact

import "strings"

// secretAddresses are the hosts on which the whole path is what lets one post.
const secretAddresses = "hc-ping.com ntfy.sh webhook.site maker.ifttt.com api.telegram.org"

// hideInURLs masks the passwords in URLs, and the secret part of a webhook's address. A secret in a query has a name,
// or looks random, and is found as such.
func (m *masker) hideInURLs() {
	for start := 0; ; {
		before, rest, found := strings.Cut(m.text[start:], "://")
		if !found {
			return
		}
		start += len(before) + len("://")
		url := rest[:lengthUntil(rest[:min(len(rest), longestValue)], " \t\r\n\"'`<>")]
		url, _, _ = strings.Cut(url, "$(")
		url, _, _ = strings.Cut(url, "://")
		host := 0
		if at := endOfLogin(url); at >= 0 {
			m.hideLogin(span{start, start + at}, strings.HasSuffix(before, "ssh"))
			host = at + 1
		}
		m.hideInPath(span{start + host, start + host + lengthUntil(url[host:], "?#&;|)")})
	}
}

// endOfLogin returns the index of the @ that ends the user's name and password in a URL without its scheme, or -1.
// People do not escape passwords, so one may hold any character, / and @ included.
func endOfLogin(url string) int {
	authority := url[:lengthUntil(url, "/?#")]
	_, afterColon, hasColon := strings.Cut(authority, ":")
	isPort := consistsOf(afterColon, isDigit) || strings.HasPrefix(afterColon, "$") || strings.HasPrefix(url, "[")
	if !hasColon || isPort {
		return strings.LastIndexByte(authority, '@')
	}
	last := -1
	for i, r := range url {
		if r != '@' {
			continue
		}
		last = i
		host := url[i+1:]
		host = host[:lengthUntil(host, "/?#")]
		if !strings.Contains(host, "@") && (strings.ContainsAny(host, ".:") || host == "localhost") {
			break
		}
	}
	return last
}

// hideLogin masks the password in user:password. It masks the user's name too if that is long or stands alone, since it
// may then be a token.
func (m *masker) hideLogin(login span, isSSH bool) {
	user, _, hasPassword := strings.Cut(m.at(login), ":")
	if hasPassword && (len(user) < 16 || user[0] == '$') {
		login.start += len(user) + 1
	}
	if hasPassword || !isSSH {
		m.hide(login)
	}
}

// hideInPath masks the part of host/path that lets its holder post to a webhook, or that is the key to an API.
func (m *masker) hideInPath(address span) {
	host, path, _ := strings.Cut(m.at(address), "/")
	start := address.start + len(host) + 1
	if isListed(secretAddresses, host) || strings.HasPrefix(host, "hooks.") {
		m.hide(span{start, address.end})
		return
	}
	isWebhook, followsVersion := strings.Contains(host, "hook"), false
	for segment := range strings.SplitSeq(path, "/") {
		isID := len(segment) >= 8 && looksSecret(segment) || len(segment) >= 16 && consistsOf(segment, isDigit)
		if isWebhook && isID && !hasExtension(segment) || followsVersion && isRandomWord(segment) {
			m.hide(span{start, address.end})
			return
		}
		isWebhook = isWebhook || containsAny(strings.ToLower(segment), "hook", "trigger") || segment == "integrations"
		followsVersion = len(segment) == 2 && segment[0] == 'v'
		start += len(segment) + 1
	}
}
