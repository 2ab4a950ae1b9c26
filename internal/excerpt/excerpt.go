// Package excerpt shortens a long text for a prompt. What it keeps is verbatim, so that it can be quoted,
// and each gap is marked.
package excerpt

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"
	"unicode/utf8"
)

const (
	// longLine is how far a cut is moved to reach the end of a line. A longer line is cut in the middle.
	longLine = 300
	// gapSize is room for the mark of one gap.
	gapSize = 80
)

// reach is how many bytes are kept around a place.
type reach struct{ before, after int }

// Every failure gets a little context before any gets a lot.
var reaches = []reach{{200, 600}, {1500, 4000}}

// Of keeps the start of a text, its end and the parts around failures, in at most size bytes.
func Of(content string, size int) string {
	return shorten(held(content), size)
}

// OfFile is Of for a text that may be too long to hold in memory.
func OfFile(file *io.SectionReader, size int) (string, error) {
	content := &source{file: file}
	short := shorten(content, size)
	return short, content.err
}

func shorten(content *source, size int) string {
	if content.length() <= size {
		return content.read(0, content.length())
	}
	s := selection{content: content, room: size - gapSize}
	head, tail := size/8, size/4
	s.keep(0, head)
	s.keep(content.length()-tail, content.length())
	places := failures(content)
	for _, r := range reaches {
		for _, at := range places {
			s.keep(at-r.before, at+r.after)
		}
	}
	spare := s.room - s.size() - 2*longLine
	s.keep(0, head+spare/3)
	s.keep(content.length()-tail-2*spare/3, content.length())
	return s.String()
}

// Start keeps only the start of a text, in at most size bytes.
func Start(content string, size int) string {
	if len(content) <= size {
		return content
	}
	s := selection{content: held(content), room: size}
	s.keep(0, size-gapSize-longLine)
	return s.String()
}

type span struct{ from, to int }

// selection is the spans that are kept, in order and apart.
type selection struct {
	content *source
	room    int
	spans   []span
}

func (s *selection) size() int {
	size := 0
	for _, kept := range s.spans {
		size += kept.to - kept.from + gapSize
	}
	return size
}

// keep adds a span, widened to whole lines, if there is room for it.
func (s *selection) keep(from, to int) {
	from, to = max(from, 0), min(to, s.content.length())
	if from >= to {
		return
	}
	all := append(slices.Clone(s.spans), span{s.startNear(from), s.endNear(to)})
	slices.SortFunc(all, func(a, b span) int { return cmp.Compare(a.from, b.from) })
	wider := selection{spans: all[:1]}
	for _, next := range all[1:] {
		last := &wider.spans[len(wider.spans)-1]
		if next.from <= last.to+gapSize { // the gap would be shorter than its mark
			last.to = max(last.to, next.to)
		} else {
			wider.spans = append(wider.spans, next)
		}
	}
	if wider.size() <= s.room {
		s.spans = wider.spans
	}
}

func (s *selection) startNear(at int) int {
	limit := max(at-longLine, 0)
	newline := strings.LastIndexByte(s.content.read(limit, at), '\n')
	if newline >= 0 || limit == 0 {
		return limit + newline + 1
	}
	return s.runeStart(at)
}

func (s *selection) endNear(at int) int {
	limit := min(at-1+longLine, s.content.length())
	if newline := strings.IndexByte(s.content.read(at-1, limit), '\n'); newline >= 0 {
		return at + newline
	}
	if limit == s.content.length() {
		return limit
	}
	return s.runeStart(at)
}

func (s *selection) runeStart(at int) int {
	for back := 0; back < utf8.UTFMax-1 && at > 0 && !utf8.RuneStart(s.content.byteAt(at)); back++ {
		at--
	}
	return at
}

func (s *selection) String() string {
	var out strings.Builder
	at, line := 0, 1
	for _, kept := range append(s.spans, span{s.content.length(), s.content.length()}) {
		if kept.from > at {
			out.WriteString(s.gap(span{at, kept.from}, line))
		}
		out.WriteString(s.content.read(kept.from, kept.to))
		line += s.content.lineFeeds(at, kept.to)
		at = kept.to
	}
	return out.String()
}

// gap is the mark for a span that is left out, and that starts on the given line.
func (s *selection) gap(left span, line int) string {
	last := line + s.content.lineFeeds(left.from, left.to-1)
	startsLine := left.from == 0 || s.content.byteAt(left.from-1) == '\n'
	endsLine := left.to == s.content.length() || s.content.byteAt(left.to-1) == '\n'
	if startsLine && endsLine {
		return fmt.Sprintf("[… lines %d to %d are left out …]\n", line, last)
	}
	mark := fmt.Sprintf("[… %d bytes of lines %d to %d are left out …]\n", left.to-left.from, line, last)
	if startsLine {
		return mark
	}
	return "\n" + mark
}
