package evidence

import (
	"bytes"
	"cmp"
	"errors"
	"io"
	"slices"
	"strings"

	"github.com/synod/synod/internal/secret"
	"github.com/synod/synod/internal/text"
)

const (
	// sectionSize is how much of a file one page answers for.
	sectionSize = 1 << 20
	// margin is what a page has of each neighbour, for the context and for a quote that crosses the border.
	margin = 64 << 10
)

// pagedFile is a text that is searched one page at a time.
type pagedFile struct {
	file     io.ReaderAt
	secrets  secret.Mask
	sections []section
	// last is the page that was made last, which for most files is the only one.
	last        *page
	lastSection section
	err         error
}

// section is a range of a file's bytes, with the lines on which it starts and ends.
type section struct {
	from, to            int64
	firstLine, lastLine int
}

func (s section) distance(line int) int { return max(s.firstLine-line, line-s.lastLine, 0) }

// search starts with the pages nearest to the line, and ends once no other could change what the hit means.
func (f *pagedFile) search(parts []string, near int) hit {
	if f.sections == nil {
		f.divide()
	}
	sections := slices.Clone(f.sections)
	slices.SortStableFunc(sections, func(a, b section) int { return cmp.Compare(a.distance(near), b.distance(near)) })
	var best hit
	for _, s := range sections {
		if best.places > fewPlaces && best.distance < s.distance(near) {
			break
		}
		best = best.plus(f.pageFor(s, parts[0]).search(parts, near))
	}
	return best
}

// divide ends each section after a line, unless that line is longer than a section.
func (f *pagedFile) divide() {
	next := section{firstLine: 1}
	for {
		data := f.read(next.from, sectionSize)
		full := len(data) == sectionSize
		if end := bytes.LastIndexByte(data, '\n'); full && end >= 0 {
			data = data[:end+1]
		}
		next.to = next.from + int64(len(data))
		next.lastLine = next.firstLine + bytes.Count(data, []byte("\n"))
		f.sections = append(f.sections, next)
		if !full {
			return
		}
		next = section{from: next.to, firstLine: next.lastLine}
	}
}

func (f *pagedFile) read(from, length int64) []byte {
	data := make([]byte, length)
	n, err := f.file.ReadAt(data, from)
	if f.err == nil && !errors.Is(err, io.EOF) {
		f.err = err
	}
	return data[:n]
}

// pageFor is nil for a section of a long file that plainly lacks the quote's first part, which is quicker to see.
func (f *pagedFile) pageFor(s section, part string) *page {
	if f.last != nil && f.lastSection == s {
		return f.last
	}
	lead := min(s.from, margin)
	content := string(f.secrets.Hide(f.read(s.from-lead, lead+s.to-s.from+margin)))
	if int64(len(content)) < lead+s.to-s.from {
		return nil // it could not be read
	}
	plain := stars.Split(part, 2)[0]
	if len(f.sections) > 1 && !strings.Contains(text.Squeeze(content), plain) {
		return nil
	}
	p := newPage(content)
	p.linesBefore = s.firstLine - 1 - strings.Count(content[:lead], "\n")
	p.ownFrom = len(text.Squeeze(content[:lead]))
	p.ownTo = len(p.squeezed) - len(text.Squeeze(content[lead+s.to-s.from:]))
	f.last, f.lastSection = p, s
	return p
}
