package report

import (
	"iter"
	"strings"
	"unicode/utf8"
)

// This file works on Markdown that the package has written, in which every backtick is escaped or paired
// on its line, and every fence starts a line.

// pieceKind says how a piece of Markdown is read.
type pieceKind int

const (
	plainCharacter pieceKind = iota
	escapedCharacter
	wholeCodeSpan
	// fenceLine opens or closes a code block, and codeLine is inside one.
	fenceLine
	codeLine
)

// pieces splits a page into the parts that mean the same wherever the page is cut after them.
func pieces(page string) iter.Seq2[pieceKind, string] {
	return func(yield func(pieceKind, string) bool) {
		fence := ""
		for line := range strings.Lines(page) {
			bare := strings.TrimSuffix(line, "\n")
			opened := fenceOpenedBy(line)
			for rest := line; rest != ""; {
				kind, piece := codeLine, line
				switch {
				case fence != "" && bare == fence:
					kind = fenceLine
					fence = ""
				case fence != "":
				case opened != "":
					kind = fenceLine
					fence = opened
				default:
					kind, piece = firstPiece(rest)
				}
				if !yield(kind, piece) {
					return
				}
				rest = rest[len(piece):]
			}
		}
	}
}

// fenceOpenedBy is the backticks of a line that would open a code block, and is empty for any other.
func fenceOpenedBy(line string) string {
	fence := strings.TrimRight(line, "abcdefghijklmnopqrstuvwxyz\n")
	if len(fence) < 3 || strings.Trim(fence, "`") != "" {
		return ""
	}
	return fence
}

func firstPiece(s string) (pieceKind, string) {
	if len(s) > 1 && s[0] == '\\' && strings.IndexByte(asciiPunctuation, s[1]) >= 0 {
		return escapedCharacter, s[:2]
	}
	if inner := strings.TrimLeft(s, "`"); inner != s {
		fence := s[:len(s)-len(inner)]
		if end := strings.Index(inner, fence); end >= 0 {
			return wholeCodeSpan, s[:end+2*len(fence)]
		}
	}
	_, size := utf8.DecodeRuneInString(s)
	return plainCharacter, s[:size]
}

// Unescaped is a Markdown report for a screen, where nothing would take the backslashes out.
func Unescaped(page string) string {
	var out strings.Builder
	for kind, piece := range pieces(page) {
		if kind == escapedCharacter {
			piece = piece[1:]
		}
		out.WriteString(piece)
	}
	return out.String()
}

const cutNotice = "\n\nThe rest is left out here; the run's own report has all of it."

// clip shortens a page to at most limit characters. A cut in a code span would turn its text into markup,
// and one in a code block would take in whatever follows the page.
func clip(page string, limit int) string {
	if utf8.RuneCountInString(page) <= limit {
		return page
	}
	var out strings.Builder
	room := limit - len(cutNotice)
	closing := "" // the fence of the open code block
	for kind, piece := range pieces(page) {
		closingAfter := closing
		if kind == fenceLine && closing == "" {
			closingAfter = fenceOpenedBy(piece)
		} else if kind == fenceLine {
			closingAfter = ""
		}
		room -= utf8.RuneCountInString(piece)
		if room < len(closingAfter) {
			break
		}
		out.WriteString(piece)
		closing = closingAfter
	}
	return strings.TrimRight(out.String()+closing, "\n") + cutNotice
}
