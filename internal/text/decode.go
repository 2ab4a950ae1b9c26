// Package text reads text as people save it and makes foreign text safe to show.
package text

import (
	"bytes"
	"errors"
	"io"
	"io/fs"
	"strings"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/encoding/unicode/utf32"
	"golang.org/x/text/transform"
)

// Decoded is a file's text as UTF-8, with LF line ends and no byte order mark.
type Decoded struct {
	Text string
	// Assumed means that the file has no byte order mark and is not UTF-8, and was read as Windows-1252.
	Assumed bool
}

// Notes tell the user, if so, that the encoding of the file was assumed.
func (d Decoded) Notes(name string) []string {
	if !d.Assumed {
		return nil
	}
	return []string{name + " is not UTF-8, so it was read as Windows-1252. If that is wrong, save it as UTF-8."}
}

// Decode is Open for a text that is to be held whole. It reports false for binary data.
func Decode(data []byte) (Decoded, bool) {
	file, err := Open(io.NewSectionReader(bytes.NewReader(data), 0, int64(len(data))))
	if err != nil {
		return Decoded{}, false
	}
	var whole strings.Builder
	err = file.Blocks(func(block string) error {
		whole.WriteString(block)
		return nil
	})
	return Decoded{Text: whole.String(), Assumed: file.Assumed}, err == nil
}

// ErrBinary means that no decoder accepts a file.
var ErrBinary = errors.New("it is not text")

// File is a text that is decoded as it is read.
type File struct {
	// Assumed is as in Decoded, and Blank means that it has nothing but white space.
	Assumed, Blank bool

	saved   *io.SectionReader
	decoder transform.Transformer
	// lineEnd is CR in a file that has no LF. Beside LF a lone CR is content, and must not shift line numbers.
	lineEnd byte
}

// Open chooses the first decoder that accepts all of a file.
// Charset detectors are no use here: they sample or count, and take some valid UTF-8 for a legacy encoding.
func Open(saved *io.SectionReader) (*File, error) {
	for _, file := range []*File{
		{decoder: utf32.UTF32(utf32.BigEndian, utf32.ExpectBOM).NewDecoder()},
		{decoder: unicode.BOMOverride(transform.Nop)}, // UTF-16 and UTF-8
		{decoder: unicode.BOMOverride(charmap.Windows1252.NewDecoder()), Assumed: true},
	} {
		file.saved = saved
		file.Blank = true
		file.lineEnd = '\r'
		_, err := io.Copy(inspector{file}, file.decoded())
		if _, unreadable := errors.AsType[*fs.PathError](err); err == nil || unreadable {
			return file, err
		}
	}
	return nil, ErrBinary
}

// Notes are those of Decoded.
func (f *File) Notes(name string) []string { return Decoded{Assumed: f.Assumed}.Notes(name) }

func (f *File) decoded() io.Reader {
	saved := io.NewSectionReader(f.saved, 0, f.saved.Size())
	return transform.NewReader(saved, transform.Chain(f.decoder, encoding.UTF8Validator))
}

// inspector learns what a decoded file is like. It is given whole characters.
type inspector struct{ *File }

func (i inspector) Write(decoded []byte) (int, error) {
	if bytes.Contains(decoded, []byte{0}) {
		return 0, ErrBinary
	}
	if bytes.Contains(decoded, []byte{'\n'}) {
		i.lineEnd = '\n'
	}
	i.Blank = i.Blank && len(bytes.TrimSpace(decoded)) == 0
	return len(decoded), nil
}

// Blocks implements Long. The text is as in Decoded.
func (f *File) Blocks(visit func(string) error) error {
	lineEnd := "\r\n"
	if f.lineEnd == '\r' {
		lineEnd = "\r"
	}
	return eachBlock(f.decoded(), f.lineEnd, func(block string) error {
		return visit(strings.ReplaceAll(block, lineEnd, "\n"))
	})
}
