package excerpt

import (
	"cmp"
	"io"
	"strings"

	"github.com/synod/synod/internal/text"
)

// source is a text that is read in parts. After a failure to read, what was made from it must not be used.
type source struct {
	file *io.SectionReader
	err  error
}

func held(content string) *source {
	return &source{file: io.NewSectionReader(strings.NewReader(content), 0, int64(len(content)))}
}

func (s *source) length() int { return int(s.file.Size()) }

func (s *source) read(from, to int) string {
	part := make([]byte, to-from)
	_, err := io.ReadFull(s.section(from, to), part)
	s.err = cmp.Or(s.err, err)
	return string(part)
}

func (s *source) byteAt(at int) byte { return s.read(at, at+1)[0] }

func (s *source) section(from, to int) *io.SectionReader {
	return io.NewSectionReader(s.file, int64(from), int64(to-from))
}

// eachBlock visits a range some whole lines at a time.
func (s *source) eachBlock(from, to int, visit func(block string)) {
	err := text.Stored{SectionReader: s.section(from, to)}.Blocks(func(block string) error {
		visit(block)
		return nil
	})
	s.err = cmp.Or(s.err, err)
}

func (s *source) lineFeeds(from, to int) (count int) {
	s.eachBlock(from, to, func(block string) { count += strings.Count(block, "\n") })
	return count
}
