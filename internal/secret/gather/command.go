package gather

import (
	"regexp"
	"slices"
	"strings"

	"github.com/kballard/go-shellquote"

	"github.com/synod/synod/internal/secret"
)

var (
	// secretFlag matches an option whose value is the next word.
	secretFlag = regexp.MustCompile(`(?i)^--?(?:[a-z]+-)*(?:password|passwd|pass|token|secret|api-?key)$`)
	negation   = regexp.MustCompile(`^--(?:no|skip|ask|with|without)-`)
	variable   = regexp.MustCompile(`^[A-Za-z_]\w*$`)
	// expansion matches a value that the shell makes when the command runs.
	expansion = regexp.MustCompile("^\\$|\\$[({]|`|\\$[A-Z_]{2}|\\{\\{synod-secret:")
)

// Command finds the secrets that are typed into a shell command: in URLs, variables, options and HTTP headers.
func Command(command string) secret.Mask {
	isExpansion := func(s secret.Secret) bool { return expansion.MatchString(string(s.Value)) }
	return slices.DeleteFunc(inWords(command), isExpansion)
}

func inWords(command string) secret.Mask {
	const name = "typed"
	words, err := shellquote.Split(command)
	if err != nil {
		words = strings.Fields(command)
	}
	var m secret.Mask
	previous := ""
	for _, word := range words {
		word = strings.TrimRight(word, ";")
		key, value, assigns := strings.Cut(word, "=")
		switch {
		case assigns && (variable.MatchString(key) || secretFlag.MatchString(key)):
			m = append(m, secret.Setting(name, key, value)...)
		case secretFlag.MatchString(previous) && !negation.MatchString(previous) && !strings.HasPrefix(word, "-"):
			m = append(m, secret.Whole(name, word)...)
		case previous == "-u" || previous == "--user":
			_, password, _ := strings.Cut(word, ":")
			m = append(m, secret.Whole(name, password)...)
		case strings.HasPrefix(word, "-p") && strings.Contains(command, "mysql"):
			m = append(m, secret.Whole(name, word[len("-p"):])...)
		case previous == "-c" && len(word) < len(command): // as in sh -c
			m = append(m, inWords(word)...)
		}
		m = append(m, secret.Inside(name, word)...)
		previous = word
	}
	return m
}
