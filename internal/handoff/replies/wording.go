package replies

import (
	"regexp"
	"strings"

	"github.com/synod/synod/internal/text"
)

const (
	// ends follows a wording that is a statement by itself, or that goes on with its reason.
	ends    = `(?:\s*(?:$|[.:;!—–]|-\s)|\s+(?:because|since)\b)`
	subject = `(?:(?:this|that|it)(?:'s| is| was)? )?`
	speaker = `(?:we|i)(?:'re|'m| are| am)? `
	object  = `(?: (?:this|that|it))?`
	refuses = `(?:(?:` + speaker + `)?(?:won'?t[ -]?fix|will not fix|not going to fix)|` + speaker + `not fixing)` + object
	// After the wordings in intends a comma may start the opposite, as in "by design, this has to fail" and
	// "not fixing this, the service will crash".
	denies  = subject + `(?:(?:a )?false positive|not a bug|(?:an )?accepted risk|(?:won't|will not) be fixed)`
	intends = subject + `(?:by design|intentional|intended|(?:works|working) as (?:intended|designed)|` +
		`not fixing` + object + `)`
)

var (
	wontFix = regexp.MustCompile(`^(?:(?:` + refuses + `|` + denies + `)(?:,|` + ends + `)|` + intends + ends + `)`)
	// doubt is a question, or a word with which the writer may be taking it back.
	doubt = regexp.MustCompile(`\?|\b(?:but|however|unless|maybe|perhaps|probably|i (?:think|thought|guess)|not sure|` +
		`not really|just kidding)\b|[.:;!,—–-]\s*(?:no|nope|not)\s*(?:$|[.!,])`)
	wantsFix = regexp.MustCompile(`\b(?:reopen(?:ed|ing)?|(?:please|must|should|will|'ll|let's|to) fix|` +
		`(?:must|should|needs to|has to) be fixed|needs (?:a fix|fixing))\b`)
	fixed = regexp.MustCompile(`^(?:(?:i|we)(?:'ve| have)? |` + subject + `(?:should be |has been )?)(?:now )?` +
		`(?:fixed|done|addressed|resolved)(?:,|` + ends + `|\s+(?:this|that|it|in|by|with|now)\b)`)

	hidden = regexp.MustCompile(`(?is)<!--.*?(?:-->|$)|<blockquote.*?(?:</blockquote>|$)`)
	fence  = regexp.MustCompile("^(?:```|~~~|>>>$)")
)

// ownWords is a comment on one line, without what it quotes, hides or sets as code.
func ownWords(body string) string {
	var own []string
	var openFence string
	var inQuote bool
	for line := range strings.Lines(hidden.ReplaceAllString(body, "")) {
		isCode := strings.HasPrefix(line, "    ") || strings.HasPrefix(line, "\t")
		line = strings.TrimSpace(line)
		switch {
		case openFence != "":
			if strings.HasPrefix(line, openFence) {
				openFence = ""
			}
		case fence.MatchString(line):
			openFence = line[:len(line)-len(strings.TrimLeft(line, line[:1]))]
		case line == "":
			inQuote = false
			own = endSentence(own)
		case inQuote || strings.HasPrefix(line, ">"): // a quote runs to the end of its paragraph
			inQuote = true
		case !isCode:
			own = append(own, line)
		}
	}
	return text.Line(strings.Join(own, " "))
}

var endsInWord = regexp.MustCompile(`[\pL\d*_]$`)

// endSentence gives a paragraph a full stop if it has none, so that it does not run into the next.
func endSentence(lines []string) []string {
	if last := len(lines) - 1; last >= 0 && endsInWord.MatchString(lines[last]) {
		lines[last] += "."
	}
	return lines
}

func plain(words string) string {
	return strings.NewReplacer("’", "'", "*", "", "_", "").Replace(strings.ToLower(words))
}

// saysWontFix holds only for words that start with such a statement and leave no doubt. Missing one costs a second
// reply, and taking one wrongly lets a fault through the gate.
func saysWontFix(words string) bool {
	words = plain(words)
	statement := wontFix.FindString(words)
	return statement != "" && !doubt.MatchString(words) && !wantsFix.MatchString(words[len(statement):])
}

func saysFixed(words string) bool { return fixed.MatchString(plain(words)) }

func asksForFix(words string) bool { return !saysWontFix(words) && wantsFix.MatchString(plain(words)) }
