package evidence

import (
	"html"
	"regexp"
	"slices"
	"strings"

	"github.com/synod/synod/internal/text"
)

// reading is one thing that a quote may mean.
type reading struct {
	// parts must stand in this order. There are several if the quote has an ellipsis. They hold no white space.
	parts []string
	// text is the quote without what was added to it.
	text string
	// before is set for a piece of a diff that both deletes and adds: it is what the base must hold.
	before string
}

var (
	codeFence = regexp.MustCompile("(?s)^(?:```+|~~~+)[\\w+#.-]*[ \\t]*\\n(.*?)\\s*(?:```+|~~~+)$")
	codeSpan  = regexp.MustCompile("(?s)^`+(.+?)`+$|^[\"“](.+)[\"”]$")
	// lineNumber is what cat -n, grep -n and the CLIs' file tools put before a line.
	lineNumber = regexp.MustCompile(`^\s*(?:[^\s:]+[:-])?(?:L|[Ll]ine )?\d+(?:[-–]\d+)?(?:\s*[:|│→]|-|\s|$)`)
	hunkHeader = regexp.MustCompile(`^(?:@@ .* @@|diff --git |index \w+\.\.|` +
		`--- (?:a/|/dev/null)|\+\+\+ (?:b/|/dev/null)|\\ No newline)`)
	ellipsis = regexp.MustCompile(`(?m)^\s*(?://|#|--|/\*|<!--)\s*(?:\.\.\.|…).{0,40}$|` +
		`\[(?:\.\.\.|…)\]|/\* (?:\.\.\.|…) \*/|\.\.\.|…`)
	escapes    = strings.NewReplacer(`\@`, "@", `\n`, "\n", `\t`, "\t", `\"`, `"`, `\\`, `\`, "\\`", "`")
	typography = strings.NewReplacer("“", `"`, "”", `"`, "‘", "'", "’", "'")
)

// cleanups each take away one thing that models and their tools add to a quote, from the outside in.
var cleanups = []func(string) string{
	withoutBackticks,
	text.Unreveal,
	func(quote string) string { return strings.ReplaceAll(quote, `\@`, "@") },
	escapes.Replace,
	html.UnescapeString,
	typography.Replace,
	withoutLineNumbers,
}

// readings lists what a quote may mean, the quote as it was written first.
func readings(quote string) []reading {
	texts := []string{quote}
	for _, clean := range cleanups {
		for _, candidate := range texts {
			texts = text.Union(texts, []string{clean(candidate)})
		}
	}
	var all []reading
	for _, t := range texts {
		all = append(all, reading{text: t})
	}
	for _, t := range texts {
		all = append(all, diffReadings(t, looseMarker)...)
		all = append(all, diffReadings(t, exactMarker)...)
	}
	for i, r := range all {
		all[i].parts = []string{text.Squeeze(r.text)}
		if ellipsis.MatchString(r.text) {
			r.parts = ellipsisParts(r.text)
			all = append(all, r)
		}
	}
	return slices.DeleteFunc(all, func(r reading) bool { return len(r.parts) == 0 || r.parts[0] == "" })
}

func withoutBackticks(quote string) string {
	quote = strings.TrimSpace(quote)
	for _, wrapper := range []*regexp.Regexp{codeFence, codeSpan} {
		if match := wrapper.FindStringSubmatch(quote); match != nil {
			return strings.Join(match[1:], "")
		}
	}
	return quote
}

func withoutLineNumbers(quote string) string {
	lines := strings.Split(quote, "\n")
	for i, line := range lines {
		lines[i] = lineNumber.ReplaceAllString(line, "")
	}
	return strings.Join(lines, "\n")
}

// markerRule finds where a line's diff marker would stand. first means that nothing of the old side has come yet.
type markerRule func(line string, first bool) (marked string)

// exactMarker is for a faithful copy, in which an unchanged line may itself start with a plus or a minus.
func exactMarker(line string, _ bool) string { return line }

// looseMarker allows for markers that were indented.
func looseMarker(line string, first bool) string {
	marked := strings.TrimLeft(line, " \t")
	if strings.HasPrefix(marked, "-") && !first && !hunkHeader.MatchString(marked) {
		return line
	}
	return marked
}

// diffReadings takes the quote for a piece of a diff. Of one that deletes and adds, both sides must check out.
func diffReadings(quote string, findMarker markerRule) []reading {
	var before, after []string
	var deletes, adds bool
	for line := range strings.SplitSeq(quote, "\n") {
		marked := findMarker(line, len(before) == 0)
		switch {
		case hunkHeader.MatchString(marked):
		case strings.HasPrefix(marked, "+"):
			after = append(after, marked[1:])
			adds = true
		case strings.HasPrefix(marked, "-"):
			before = append(before, marked[1:])
			deletes = true
		default:
			before, after = append(before, line), append(after, line)
		}
	}
	oldText, newText := strings.Join(before, "\n"), strings.Join(after, "\n")
	switch {
	case deletes && adds:
		return []reading{{text: newText, before: oldText}}
	case deletes:
		return []reading{{text: oldText}}
	case newText != quote:
		return []reading{{text: newText}}
	default:
		return nil
	}
}

func ellipsisParts(quote string) []string {
	var parts []string
	for _, part := range ellipsis.Split(quote, -1) {
		if squeezed := text.Squeeze(part); squeezed != "" {
			parts = append(parts, squeezed)
		}
	}
	return parts
}
