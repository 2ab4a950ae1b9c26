package secret

import (
	"os"
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode"
)

const (
	// A value is hidden everywhere from shortest bytes on, and beside its name from shortestInPlace on.
	shortest, shortestInPlace = 8, 4
	// longestWord is the length up to which letters alone are taken for a word.
	longestWord = 15
	// shortestRandom is how many letters and digits in a row look random.
	shortestRandom = 12

	lowerCase = "abcdefghijklmnopqrstuvwxyz"
	digits    = "0123456789"
)

// commonValues are placeholders for secrets. They occur in so much code that hiding them would garble it.
var commonValues = strings.Fields(`true false none null undefined required optional disabled enabled default unset
	password passwd pass secret token changeme change_me change-me changeit example placeholder redacted dummy
	test testing admin root user guest postgres postgresql mysql redis localhost development production
	authorization x-oauth-basic x-access-token`)

var fileExtensions = strings.Fields(".json .pem .key .crt .p12 .pfx .jks .txt .yml .yaml .toml .env .py .js .ts .go")

// pattern compiles on first use, since every supervisor starts this package.
func pattern(expression string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(expression) })
}

var (
	numberOrTime = pattern(`^(?:[-+^~v]?\d+(?:\.\d+)*|\d{4}-\d\d-\d\d(?:[T ][\d:.+Z-]+)?)$`)
	identifier   = pattern(`^[a-z]+(?:[_.][a-z]+|[A-Z][a-z]+)*$`)
	placeholder  = pattern(`^(?:\$\{.*\}|\$[A-Z_][A-Z0-9_]*|\$\(.*\)|\{\{.*\}\}|<[\w -]+>|%\w+%)$`)
)

func isIdentifier(value string) bool { return identifier().MatchString(value) }

func consistsOf(value, characters string) bool { return strings.Trim(value, characters) == "" }

// isNoSecret reports whether a value is a placeholder, or names a file.
func isNoSecret(value string) bool {
	if len(value) < shortestInPlace || consistsOf(value, value[:1]) {
		return true
	}
	return slices.Contains(commonValues, strings.ToLower(value)) || placeholder().MatchString(value) || isPath(value)
}

func isPath(value string) bool {
	if strings.ContainsAny(value, "\n@") {
		return false
	}
	if strings.HasPrefix(value, "./") || strings.HasPrefix(value, "../") || strings.HasPrefix(value, "~/") {
		return true
	}
	if strings.Contains(value, "/") && slices.Contains(fileExtensions, path.Ext(value)) {
		return true
	}
	if !strings.HasPrefix(value, "/") {
		return false
	}
	_, err := os.Stat(value)
	return err == nil
}

// isOrdinary reports whether a value could as well be a word or a number of any text.
func isOrdinary(value string, h hint) bool {
	switch {
	case len(value) < shortest, numberOrTime().MatchString(value):
		return true
	case len(value) > longestWord:
		return false
	case h == hintPassword:
		return consistsOf(value, lowerCase)
	default:
		return isIdentifier(value)
	}
}

// LooksRandom reports whether a value is one word with a long run of letters and digits, as a generated key is.
// The id of a git commit does not count.
func LooksRandom(value string) bool {
	const sha1Length, sha256Length = 40, 64
	isCommit := (len(value) == sha1Length || len(value) == sha256Length) && consistsOf(value, digits+"abcdef")
	if isCommit || strings.ContainsFunc(value, unicode.IsSpace) {
		return false
	}
	return hasRandomRun(value)
}

func hasRandomRun(value string) bool {
	runs := strings.FieldsFunc(value, func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
	return slices.ContainsFunc(runs, func(run string) bool {
		return len(run) >= shortestRandom && strings.ContainsAny(run, digits) && !consistsOf(run, digits)
	})
}
