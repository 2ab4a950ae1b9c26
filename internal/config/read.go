package config

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"strings"

	"github.com/synod/synod/internal/fault"
	"github.com/synod/synod/internal/text"
)

// Limit bounds the text of one kind of file, in bytes of UTF-8.
type Limit struct {
	Bytes int
	// Kind names what is bounded, and Remedy says what to do about a text that is too long.
	Kind, Remedy string
}

// FileLimit is for the files that have no lower limit of their own.
var FileLimit = Limit{Bytes: text.MaxLine, Kind: "such a file", Remedy: "check that it is the file you meant"}

// MaxFile is the most that is read of any file or stream.
const MaxFile = 256 << 20

// maxExpansion is the most bytes that a file spends on one byte of text: CRLF in UTF-32.
const maxExpansion = 8

// Check refuses a text that is too long.
func (l Limit) Check(name, content string) error {
	if len(strings.TrimSpace(content)) > l.Bytes {
		return l.refuse(name)
	}
	return nil
}

func (l Limit) refuse(name string) error {
	size := fmt.Sprintf("%d KB", l.Bytes>>10)
	if l.Bytes >= 1<<20 {
		size = fmt.Sprintf("%d MB", l.Bytes>>20)
	}
	return fault.Usage("%s is longer than %s, the limit for %s", name, size, l.Kind).Next("%s", l.Remedy)
}

// ReadText reads a file that the user named, however their editor saved it.
func ReadText(name string, limit Limit) (text.Decoded, error) {
	file, err := os.Open(name)
	if err != nil {
		return text.Decoded{}, unreadable(name, err)
	}
	defer file.Close()
	return ReadTextFrom(name, file, limit)
}

// ReadTextFrom is ReadText for a stream. It stops reading once the text cannot be within the limit.
func ReadTextFrom(name string, stream io.Reader, limit Limit) (text.Decoded, error) {
	most := min(limit.Bytes*maxExpansion, MaxFile)
	data, err := io.ReadAll(io.LimitReader(stream, int64(most)+1))
	if err != nil {
		return text.Decoded{}, unreadable(name, err)
	}
	if len(data) > most {
		return text.Decoded{}, limit.refuse(name)
	}
	decoded, isText := text.Decode(data)
	if !isText {
		return text.Decoded{}, notText(name)
	}
	return decoded, limit.Check(name, decoded.Text)
}

func notText(name string) error {
	return fault.Usage("%s is not text", name).Next("save it as UTF-8, or as UTF-16 or UTF-32 with a byte order mark")
}

func unreadable(name string, err error) error {
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		err = pathErr.Err
	}
	return fault.Usage("cannot read %s: %w", name, err).Next("check that it is a file that you can read")
}
