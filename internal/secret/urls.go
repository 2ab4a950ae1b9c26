package secret

import (
	"strings"
	"unicode"
)

var (
	leadingScheme = pattern(`^[A-Za-z][\w+.:-]*://`)
	// port matches what follows the colon in http://host:8080/path.
	port = pattern(`^\d{1,5}[/?#,;\s]`)
	// goDSN matches the login of Go's MySQL driver, which has no scheme.
	goDSN = pattern(`^([\w.-]+):(.+)@(?:tcp|unix)\(`)
)

// logins finds the passwords of the URLs in a text. People do not encode them, so no URL parser would do.
func (f *finder) logins(text string) {
	if dsn := goDSN().FindStringSubmatch(text); dsn != nil {
		f.password(dsn[1], dsn[2])
	}
	isOneURL := leadingScheme().MatchString(text)
	for line := range strings.Lines(text) {
		parts := strings.Split(line, "://")
		for i := 1; i < len(parts); i++ {
			rest := parts[i]
			if !strings.Contains(rest, "@") { // the password may hold :// itself
				rest = strings.Join(parts[i:min(i+2, len(parts))], "://")
			}
			if end := strings.IndexFunc(rest, unicode.IsSpace); end >= 0 && !isOneURL {
				rest = rest[:end]
			}
			f.login(rest)
		}
	}
}

// login reads what follows a URL's scheme. Any @ may be the one that ends the password, and the last most likely is.
func (f *finder) login(rest string) {
	end := strings.LastIndexByte(rest, '@')
	if end < 0 {
		return
	}
	user, password, _ := strings.Cut(rest[:end], ":")
	if strings.ContainsAny(user, "/?[") || isPortAndPath(user, password) {
		return
	}
	f.password(user, password)
	first, _, several := strings.Cut(password, "@")
	if several && strings.ContainsAny(password[len(first):], "/?") { // the last one may be in the path or the query
		f.password(user, first)
	}
	if hasRandomRun(user) { // a token takes the user's place
		f.add("token", user, hintKey, "", "")
	}
}

// isPortAndPath tells http://localhost:4873/@scope from a login whose password starts with digits.
func isPortAndPath(host, rest string) bool {
	if !port().MatchString(rest) {
		return false
	}
	isHost := host == "localhost" || strings.Contains(host, ".") && !strings.Contains(host, "@")
	return isHost || strings.HasSuffix(rest, "/") || strings.Contains(rest, "://")
}

func (f *finder) password(user, password string) {
	if password == user {
		return
	}
	f.add("password", password, hintPassword, user+":", "@")
	f.add("password", percentDecoded(password), hintPassword, user+":", "@")
}

// percentDecoded leaves a % that starts no escape as it is.
func percentDecoded(value string) string {
	encoded := &view{text: []byte(value)}
	decoded := encoded.decode('%', encoded.percentEscape)
	if decoded == nil {
		return value
	}
	return string(decoded.text)
}

// WithoutPassword returns a URL without the password that it may have.
func WithoutPassword(address string) string {
	protocol, rest, isURL := strings.Cut(address, "://")
	end := strings.LastIndexByte(rest, '@')
	if !isURL || end < 0 {
		return address
	}
	user, password, _ := strings.Cut(rest[:end], ":")
	if strings.ContainsAny(user, "/?[") || isPortAndPath(user, password) {
		return address
	}
	return protocol + "://" + user + rest[end:]
}
