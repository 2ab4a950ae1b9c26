package secret

import (
	"bytes"
	"errors"
	"io"
	"io/fs"
	"os"
	"slices"
	"strings"
)

const (
	// chunkSize is how much of a file is read at a time.
	chunkSize = 1 << 20
	// maxHeld bounds the line that waits for its end.
	maxHeld = 32 << 20
	// maxGrowth is how much longer than a secret its escaped form is taken to be.
	maxGrowth = 16
)

// Scrubber overwrites the secrets in a file that another process appends to. It goes by whole lines.
type Scrubber struct {
	mask Mask
	path string
	// reach is how far a secret can lie back from its last byte.
	reach int
	// held is the end of what has been read, as the process wrote it. It starts at offset in the file,
	// and its first done bytes are kept only for a secret that goes on after them.
	held   []byte
	offset int64
	done   int
	pieces pieces
}

// Scrubber starts at the beginning of a file, which need not exist yet.
func (m Mask) Scrubber(path string) *Scrubber {
	return &Scrubber{mask: m, path: path, reach: m.reach()}
}

// Scrub takes in the lines that are new. Once the process has ended, it takes in an unfinished one too.
func (s *Scrubber) Scrub(ended bool) error {
	if len(s.mask) == 0 {
		return nil
	}
	// The process appends, so this must be opened without O_APPEND to write anywhere else.
	file, err := os.OpenFile(s.path, os.O_RDWR, 0)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	if err != nil {
		return err
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil {
		return err
	}
	if err := s.readUpTo(file, info.Size()); err != nil {
		return err
	}
	if !ended {
		return nil
	}
	kept := max(info.Size()-s.offset, 0) // a stream that overflowed has been cut short
	return s.overwrite(file, int(min(int64(len(s.held)), kept)))
}

func (s *Scrubber) readUpTo(file *os.File, size int64) error {
	for {
		from := s.offset + int64(len(s.held))
		if from >= size {
			return nil
		}
		more := make([]byte, min(size-from, chunkSize))
		if _, err := io.ReadFull(io.NewSectionReader(file, from, size-from), more); err != nil {
			return err
		}
		s.held = append(s.held, more...)
		unfinished := len(more) - 1 - bytes.LastIndexByte(more, '\n')
		var err error
		switch {
		case unfinished < len(more):
			err = s.overwrite(file, len(s.held)-unfinished)
		case len(s.held) > maxHeld:
			err = s.overwrite(file, len(s.held))
		}
		if err != nil {
			return err
		}
	}
}

// overwrite hides the secrets in the first so many bytes that are held.
func (s *Scrubber) overwrite(file *os.File, length int) error {
	if length <= s.done {
		return nil
	}
	data := s.held[:length]
	var places []place
	for _, found := range s.mask.spans(data) {
		if found.to > s.done || s.continues(data, found) {
			places = append(places, place{s.offset + int64(found.from), found.stars()})
		}
	}
	s.pieces.add(data[s.done:], s.offset+int64(s.done))
	places = append(places, s.pieces.secrets(s.mask)...)
	s.pieces.keepLast(s.reach)
	for _, p := range places {
		if _, err := file.WriteAt(p.data, p.offset); err != nil {
			return err
		}
	}
	dropped := max(length-s.reach, 0)
	s.held = slices.Clone(s.held[dropped:])
	s.offset += int64(dropped)
	s.done = length - dropped
	return nil
}

// continues reports whether a span in the lines that are done can be the start of a secret of several lines.
// Any other has been dealt with, and at that time its line was whole.
func (s *Scrubber) continues(data []byte, found span) bool {
	line := string(data[found.from:found.to])
	return slices.ContainsFunc(s.mask, func(known Secret) bool {
		return strings.Contains(string(known.Value), line+"\n") || strings.Contains(string(known.Value), line+"\r\n")
	})
}

// place is bytes of a file.
type place struct {
	offset int64
	data   []byte
}
