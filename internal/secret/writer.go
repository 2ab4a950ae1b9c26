package secret

import (
	"bytes"
	"io"
	"slices"
)

// Writer is Hide for a text that is too long to hold in memory. It must be closed.
type Writer struct {
	mask  Mask
	to    io.Writer
	reach int
	// held is the end of the text as it was given. Its first done bytes have been passed on, and are kept only for a
	// secret that goes on after them.
	held []byte
	done int
}

// Writer passes a text on without its secrets.
func (m Mask) Writer(to io.Writer) *Writer { return &Writer{mask: m, to: to, reach: m.reach()} }

// reach is how far a secret can lie back from its last byte.
func (m Mask) reach() (longest int) {
	for _, known := range m {
		longest = max(longest, maxGrowth*(len(known.Before)+len(known.Value)+len(known.After)))
	}
	return longest
}

// Write holds back the lines in which a secret could begin that has not ended yet.
func (w *Writer) Write(data []byte) (int, error) {
	w.held = append(w.held, data...)
	if len(w.held)-w.done < chunkSize+w.reach {
		return len(data), nil
	}
	return len(data), w.passOn(w.lineStart(len(w.held) - w.reach))
}

// Close passes the rest on.
func (w *Writer) Close() error { return w.passOn(len(w.held)) }

func (w *Writer) passOn(end int) error {
	if end <= w.done {
		return nil
	}
	_, err := w.to.Write(w.mask.Hide(w.held)[w.done:end])
	dropped := w.lineStart(end - w.reach)
	w.held = slices.Clone(w.held[dropped:])
	w.done = end - dropped
	return err
}

func (w *Writer) lineStart(at int) int { return bytes.LastIndexByte(w.held[:max(at, 0)], '\n') + 1 }
