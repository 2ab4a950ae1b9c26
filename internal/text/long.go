package text

import (
	"bufio"
	"context"
	"errors"
	"io"
	"strings"
)

// blockSize is the length from which a block ends with its line.
const blockSize = 256 << 10

// Long is a text that may be too long to hold in memory.
type Long interface {
	// Blocks visits the text in order, some whole lines at a time, until that fails.
	Blocks(visit func(block string) error) error
}

// Held is a Long that is in memory.
type Held string

// Blocks implements Long.
func (h Held) Blocks(visit func(string) error) error { return visit(string(h)) }

// Stored is a Long that is UTF-8 already, and is taken as it is.
type Stored struct{ *io.SectionReader }

// Blocks implements Long.
func (s Stored) Blocks(visit func(string) error) error {
	return eachBlock(io.NewSectionReader(s, 0, s.Size()), '\n', visit)
}

// Until is a Long whose visit fails once ctx has ended.
func Until(ctx context.Context, long Long) Long { return cancellable{long, ctx.Err} }

type cancellable struct {
	long  Long
	ended func() error
}

func (c cancellable) Blocks(visit func(string) error) error {
	return c.long.Blocks(func(block string) error {
		if err := c.ended(); err != nil {
			return err
		}
		return visit(block)
	})
}

func eachBlock(stream io.Reader, lineEnd byte, visit func(string) error) error {
	var block strings.Builder
	for reader := bufio.NewReader(stream); ; {
		part, err := reader.ReadSlice(lineEnd)
		block.Write(part)
		switch {
		case errors.Is(err, io.EOF):
			return visit(block.String())
		case errors.Is(err, bufio.ErrBufferFull):
		case err != nil:
			return err
		case block.Len() >= blockSize:
			if err := visit(block.String()); err != nil {
				return err
			}
			block.Reset()
		}
	}
}
