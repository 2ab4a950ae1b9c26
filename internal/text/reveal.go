package text

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/encoding/charmap"
)

const markPattern = `<(?:U\+([0-9A-F]{4,6})|0x([0-9A-F]{2}))>`

var (
	mark        = regexp.MustCompile(markPattern)
	leadingMark = regexp.MustCompile(`^` + markPattern)
	invisible   = []*unicode.RangeTable{
		unicode.Cc, unicode.Cf, unicode.Z, unicode.Variation_Selector, unicode.Other_Default_Ignorable_Code_Point,
	}
)

// Reveal writes a line's invisible characters as <U+200B> and its undecodable bytes as <0xE9>, so that different lines
// never read the same. With windows1252, such bytes are read in that encoding where it has them.
func Reveal(line string, windows1252 bool) string {
	var out strings.Builder
	joinable := false
	for rest := line; rest != ""; {
		r, size := utf8.DecodeRuneInString(rest)
		undecodable := r == utf8.RuneError && size == 1
		if undecodable && windows1252 {
			r = charmap.Windows1252.DecodeByte(rest[0])
			undecodable = r == utf8.RuneError
		}
		hidden := isInvisible(r)
		switch {
		case undecodable:
			fmt.Fprintf(&out, "<0x%02X>", rest[0])
		case joinable && isJoiner(r):
			out.WriteRune(r)
		case hidden, r == '<' && leadingMark.MatchString(rest):
			fmt.Fprintf(&out, "<U+%04X>", r)
		default:
			out.WriteRune(r)
		}
		joinable = r >= utf8.RuneSelf && !hidden
		rest = rest[size:]
	}
	return out.String()
}

func isInvisible(r rune) bool {
	if r == '\t' || ' ' <= r && r <= '~' {
		return false
	}
	return unicode.In(r, invisible...)
}

// isJoiner is true of the characters that are ordinary spelling in emoji and in scripts such as Persian.
func isJoiner(r rune) bool { return r == '\u200c' || r == '\u200d' || r == '\ufe0f' }

// Unreveal turns a quote of what Reveal wrote into what DecodeSource gives for the same place.
func Unreveal(quote string) string {
	return mark.ReplaceAllStringFunc(quote, func(found string) string {
		code, err := strconv.ParseInt(mark.FindStringSubmatch(found)[1], 16, 32)
		switch {
		case err != nil: // a byte
			return string(utf8.RuneError)
		case code == 0, code == '\ufeff':
			return ""
		default:
			return string(rune(code))
		}
	})
}
