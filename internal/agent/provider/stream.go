package provider

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/synod/synod/internal/text"
)

// eachEvent passes over the lines that are no event, and returns errLongLine if one was too long to look at.
func eachEvent[E any](stream io.Reader, visit func(E)) error {
	return eachLine(stream, func(line []byte) {
		if event, ok := decodeEvent[E](line); ok {
			visit(event)
		}
	})
}

var errLongLine = fmt.Errorf("it printed a line of more than %d MB", text.MaxLine>>20)

func eachLine(stream io.Reader, visit func([]byte)) error {
	var skipped error
	err := text.EachLine(stream, func(line []byte, length int64) {
		if int64(len(line)) < length {
			skipped = errLongLine
		}
		visit(line)
	})
	if err != nil {
		return err
	}
	return skipped
}

// tail keeps the end of a text that grows, where an answer is.
type tail []byte

func (t *tail) add(more string) {
	*t = append(*t, more...)
	if len(*t) > 2*text.MaxLine {
		*t = append((*t)[:0], (*t)[len(*t)-text.MaxLine:]...)
	}
}

// decodeEvent keeps an event in which some field has a shape that a later CLI gave it.
func decodeEvent[E any](line []byte) (E, bool) {
	var event E
	if !bytes.HasPrefix(bytes.TrimSpace(line), []byte("{")) {
		return event, false
	}
	err := json.Unmarshal(line, &event)
	_, reshaped := errors.AsType[*json.UnmarshalTypeError](err)
	return event, err == nil || reshaped
}

// toolInput has the names under which the CLIs' tools take what matters most.
type toolInput struct {
	Command  string `json:"command"`
	File     string `json:"file_path"`
	FilePath string `json:"filePath"`
	Pattern  string `json:"pattern"`
}

func (i toolInput) of(tool string) Doing {
	return Doing{Tool: strings.TrimSpace(tool + " " + cmp.Or(i.Command, i.File, i.FilePath, i.Pattern))}
}
