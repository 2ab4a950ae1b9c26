package report

import (
	"regexp"
	"strings"

	"github.com/synod/synod/internal/text"
)

// Foreign text may keep its code and emphasis in Markdown. It gets no HTML, link, image or heading.

var (
	// A code span here has single backticks, with no other backtick next to them.
	codeSpan   = regexp.MustCompile("`+[^`]*`+|`")
	simpleSpan = regexp.MustCompile("^`[^`]+`$")
	markup     = strings.NewReplacer(`\`, `\\`, "<", "&lt;", "`", "\\`", "](", `]\(`, "]:", `]\:`, "~~~", `\~~~`)
	blockStart = regexp.MustCompile(`^[\s>*+\d.)-]*#|^[\s>]*[=_*-][\s=_*-]*$`)
	backticks  = regexp.MustCompile("`+")
)

// inline is foreign text on one line.
func inline(s string) string { return escapeLine(text.Line(s)) }

// cell is inline for a table, where a bar ends even a code span.
func cell(s string) string { return strings.ReplaceAll(inline(s), "|", `\|`) }

func escapeLine(line string) string {
	var out strings.Builder
	from := 0
	for _, span := range codeSpan.FindAllStringIndex(line, -1) {
		if code := line[span[0]:span[1]]; simpleSpan.MatchString(code) {
			out.WriteString(markup.Replace(line[from:span[0]]) + code)
			from = span[1]
		}
	}
	escaped := out.String() + markup.Replace(line[from:])
	if blockStart.MatchString(escaped) {
		i := strings.IndexByte(escaped, '#')
		if i < 0 {
			i = strings.IndexAny(escaped, "=_*-")
		}
		return escaped[:i] + `\` + escaped[i:]
	}
	return escaped
}

// prose is foreign text of many lines. Its code blocks are fenced anew, so that none stays open.
func prose(s string) string {
	var out, code []string
	fenced := false
	for line := range strings.SplitSeq(strings.TrimSpace(text.Safe(s)), "\n") {
		switch {
		case !strings.HasPrefix(strings.TrimSpace(line), "```"):
			if fenced {
				code = append(code, line)
			} else {
				out = append(out, escapeLine(line))
			}
		case fenced:
			out, code, fenced = append(out, codeBlock(strings.Join(code, "\n"))), nil, false
		default:
			fenced = true
		}
	}
	if fenced {
		out = append(out, codeBlock(strings.Join(code, "\n")))
	}
	return strings.Join(out, "\n")
}

// fenceFor returns more backticks than s has in a row.
func fenceFor(s string, least int) string {
	for _, run := range backticks.FindAllString(s, -1) {
		least = max(least, len(run)+1)
	}
	return strings.Repeat("`", least)
}

func codeBlock(s string) string {
	s = strings.Trim(text.Safe(s), "\n")
	fence := fenceFor(s, 3)
	return fence + "\n" + s + "\n" + fence
}

func code(s string) string {
	s = text.Line(s)
	if fence := fenceFor(s, 1); len(fence) > 1 || s == "" {
		return fence + " " + s + " " + fence
	}
	return "`" + s + "`"
}
