package config

import (
	"bytes"
	"errors"
	"io"
	"os"

	"github.com/synod/synod/internal/fault"
	"github.com/synod/synod/internal/text"
)

// maxHeld is how much of a stream is kept in memory. A longer one goes to a temporary file that has no name.
const maxHeld = 8 << 20

// OpenText is ReadText for a file that may be too long to hold in memory. Its limit is on the file's own bytes.
// It works on a copy, since a log can be rotated while it is read several times.
func OpenText(name string, limit Limit) (*text.File, error) {
	file, err := os.Open(name)
	if err != nil {
		return nil, unreadable(name, err)
	}
	defer file.Close()
	return OpenTextFrom(name, file, limit)
}

// OpenTextFrom is OpenText for a stream.
func OpenTextFrom(name string, stream io.Reader, limit Limit) (*text.File, error) {
	stream = io.LimitReader(stream, int64(limit.Bytes)+1)
	start, err := io.ReadAll(io.LimitReader(stream, maxHeld))
	if err != nil {
		return nil, unreadable(name, err)
	}
	if len(start) < maxHeld {
		return openSaved(name, io.NewSectionReader(bytes.NewReader(start), 0, int64(len(start))), limit)
	}
	saved, err := spool(io.MultiReader(bytes.NewReader(start), stream))
	if err != nil {
		return nil, fault.New("cannot keep %s in a temporary file: %w", name, err).
			Next("set TMPDIR to a folder that has room")
	}
	return openSaved(name, saved, limit)
}

func spool(stream io.Reader) (*io.SectionReader, error) {
	file, err := os.CreateTemp("", "synod-input-")
	if err != nil {
		return nil, err
	}
	if err := os.Remove(file.Name()); err != nil {
		return nil, err
	}
	size, err := io.Copy(file, stream)
	return io.NewSectionReader(file, 0, size), err
}

func openSaved(name string, saved *io.SectionReader, limit Limit) (*text.File, error) {
	if saved.Size() > int64(limit.Bytes) {
		return nil, limit.refuse(name)
	}
	file, err := text.Open(saved)
	switch {
	case errors.Is(err, text.ErrBinary):
		return nil, notText(name)
	case err != nil:
		return nil, unreadable(name, err)
	default:
		return file, nil
	}
}
