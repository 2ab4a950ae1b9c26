package report

import (
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/synod/synod/internal/text"
)

// Foreign text keeps its code, and in prose its lists. Everything else shows on GitHub as it was written.
// The Markdown is also read raw, by people and by agents, so it gets no entities and no invisible characters.

// activeParts are what GitHub acts on after it has parsed the Markdown, where a backslash no longer helps,
// and what is code in any case. A word that holds one is set as code.
var activeParts = []string{
	`@\S`,                               // a mention or a mail address
	`#\d|(?i:gh-\d)`,                    // an issue
	`://|(?i:www)(?:\.|$)`,              // a link
	`:(?:[a-z][\w+-]*|[+-]1|100|1234):`, // an emoji
	`(?:^|\S)\$\B`,                      // the end of a formula
	`<[a-zA-Z/!?](?:[^<>]*>)?`,          // HTML
	`\*{4}`,                             // a masked secret
}

const asciiPunctuation = "!\"#$%&'()*+,-./:;<=>?@[\\]^_`{|}~"

var (
	activeWord = regexp.MustCompile(`(?:\S*?(?:` + strings.Join(activeParts, "|") + `))+\S*`)
	// A foreign code span has single backticks, with no other backtick next to them.
	codeSpan   = regexp.MustCompile("`+[^`]*`+|`")
	simpleSpan = regexp.MustCompile("^`[^`]+`$")
	markup     = regexp.MustCompile("\\*+|_+|~+|[\\\\`]|\\]\\(|&#?\\w+;")
	// blockStart ends with the character that would make a line a heading, quote, list, rule, table or definition.
	blockStart = regexp.MustCompile(`^(?:([>\[])|(#)#*(?: |$)|([-+*])(?: |$)|\d+([.)])(?: |$)|([-=:|_*])[-=:|_* ]*$)`)
	listMarker = regexp.MustCompile(`^(?:[-+*]|\d{1,9}[.)]) `)
	fenceStart = regexp.MustCompile("^(`{3,}) ?[\\w+#-]*$")
	backticks  = regexp.MustCompile("`+")
)

// span is a stretch of prose, or of code.
type span struct {
	Text string
	Code bool
}

// spans splits foreign text at its own code spans.
func spans(s string) []span {
	s = text.Safe(s)
	var parts []span
	from := 0
	for _, at := range codeSpan.FindAllStringIndex(s, -1) {
		if simpleSpan.MatchString(s[at[0]:at[1]]) {
			parts = append(parts, span{Text: s[from:at[0]]}, span{Text: s[at[0]+1 : at[1]-1], Code: true})
			from = at[1]
		}
	}
	return append(parts, span{Text: s[from:]})
}

// activeSpans splits prose at its active words. The punctuation around a word stays prose.
func activeSpans(s string) []span {
	var parts []span
	from := 0
	for _, at := range activeWord.FindAllStringIndex(s, -1) {
		start := at[1] - len(strings.TrimLeft(s[at[0]:at[1]], `("'`))
		word := strings.TrimRight(s[start:at[1]], `.,;:)"'`)
		parts = append(parts, span{Text: s[from:start]}, span{Text: word, Code: true})
		from = start + len(word)
	}
	return append(parts, span{Text: s[from:]})
}

// lineSpans splits a line into prose and code by turns. Two code spans that touched would read as one open one.
func lineSpans(line string) []span {
	var parts []span
	for _, own := range spans(line) {
		pieces := []span{own}
		if !own.Code {
			pieces = activeSpans(own.Text)
		}
		for _, piece := range pieces {
			last := len(parts) - 1
			switch {
			case piece.Text == "":
			case last >= 0 && parts[last].Code == piece.Code:
				parts[last].Text += piece.Text
			default:
				parts = append(parts, piece)
			}
		}
	}
	return parts
}

// inline is foreign text on one line. It is safe at the start of a line, in a heading and in bold.
func inline(s string) string {
	escaped := writeSpans(lineSpans(text.Line(s)))
	if strings.HasSuffix(escaped, " #") || strings.HasSuffix(escaped, "##") { // a heading would drop these
		escaped = escaped[:len(escaped)-1] + `\#`
	}
	at := blockStart.FindStringSubmatchIndex(escaped)
	for group := 2; group < len(at); group += 2 {
		if at[group] >= 0 {
			return escaped[:at[group]] + `\` + escaped[at[group]:]
		}
	}
	return escaped
}

// cell is inline for a table, where a bar ends even a code span.
func cell(s string) string {
	var parts []span
	for _, part := range lineSpans(text.Line(s)) {
		// Parsers disagree on a bar after a backslash in code, so the bar stands outside it.
		for part.Code && strings.Contains(part.Text, `\|`) {
			before, after, _ := strings.Cut(part.Text, `\|`)
			parts = append(parts, span{Text: before + `\`, Code: true}, span{Text: "|"})
			part.Text = after
		}
		parts = append(parts, part)
	}
	return strings.ReplaceAll(writeSpans(parts), "|", `\|`)
}

func writeSpans(parts []span) string {
	var out strings.Builder
	for _, part := range parts {
		switch {
		case part.Text == "":
		case part.Code:
			out.WriteString(codeAsIs(part.Text))
		default:
			out.WriteString(escapeMarkup(part.Text))
		}
	}
	return out.String()
}

// escapeMarkup puts a backslash before each character that could be markup where it stands.
func escapeMarkup(s string) string {
	var out strings.Builder
	from := 0
	for _, at := range markup.FindAllStringIndex(s, -1) {
		found := s[at[0]:at[1]]
		before, _ := utf8.DecodeLastRuneInString(s[:at[0]])
		after, _ := utf8.DecodeRuneInString(s[at[1]:])
		out.WriteString(s[from:at[0]])
		from = at[1]
		switch {
		case isInert(found[0], before, after):
			out.WriteString(found)
		case found == "](":
			out.WriteString(`]\(`)
		case found[0] == '&':
			out.WriteString(`\&` + escapeMarkup(found[1:]))
		default:
			out.WriteString(strings.Repeat(`\`+found[:1], len(found)))
		}
	}
	return out.String() + s[from:]
}

// isInert reports whether a run of one character is plain text between its neighbours.
// At either end of the text the neighbour is unknown, and is utf8.RuneError.
func isInert(char byte, before, after rune) bool {
	inWord := func(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) }
	switch char {
	case '*':
		return before == ' ' && after == ' '
	case '_':
		return before == ' ' || inWord(before) && inWord(after) // it cannot close, and nothing else opens
	case '~':
		return before == ' ' && after != utf8.RuneError // at the end it would keep bold from closing
	case '\\':
		return after != utf8.RuneError && !strings.ContainsRune(asciiPunctuation, after)
	default:
		return false
	}
}

// prose is foreign text of many lines. Each of its code blocks gets a new fence, so that none stays open.
func prose(s string) string {
	var out []string
	lines := strings.Split(strings.TrimSpace(text.Safe(s)), "\n")
	for len(lines) > 0 {
		line, rest := lines[0], lines[1:]
		fence := fenceStart.FindStringSubmatch(strings.TrimSpace(line))
		if fence == nil {
			out = append(out, proseLine(line))
			lines = rest
			continue
		}
		end := slices.IndexFunc(rest, func(line string) bool { return strings.TrimSpace(line) == fence[1] })
		if end < 0 {
			end = len(rest)
		}
		out = append(out, codeBlock(strings.Join(rest[:end], "\n")))
		lines = rest[min(end+1, len(rest)):]
	}
	return strings.Join(out, "\n")
}

// proseLine keeps a list's marker, and as much of the indentation as cannot start a code block.
func proseLine(line string) string {
	const maxIndent = 3
	words := text.Line(line)
	if words == "" {
		return ""
	}
	indent := min(len(line)-len(strings.TrimLeft(line, " ")), maxIndent)
	marker := listMarker.FindString(words)
	return strings.Repeat(" ", indent) + marker + inline(words[len(marker):])
}

// fenceFor returns more backticks than s has in a row.
func fenceFor(s string, least int) string {
	for _, run := range backticks.FindAllString(s, -1) {
		least = max(least, len(run)+1)
	}
	return strings.Repeat("`", least)
}

func codeBlock(s string) string { return fenced("", strings.Trim(text.Safe(s), "\n")+"\n") }

// fenced is a code block of exactly those lines, each of which has its end.
func fenced(language, lines string) string {
	fence := fenceFor(lines, 3)
	return fence + language + "\n" + lines + fence
}

// code is foreign text as a code span.
func code(s string) string { return codeAsIs(text.Line(s)) }

func codeAsIs(s string) string {
	fence := fenceFor(s, 1)
	// A parser takes one space off each end, if both have one.
	if len(fence) > 1 || s == "" || s != " " && s[0] == ' ' && s[len(s)-1] == ' ' {
		return fence + " " + s + " " + fence
	}
	return fence + s + fence
}
