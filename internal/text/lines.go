package text

import (
	"bufio"
	"errors"
	"io"
)

// MaxLine bounds what is held in memory of one line that a process has printed.
const MaxLine = 16 << 20

// EachLine visits each line with its end, if it has one, and its length. A line longer than MaxLine comes empty.
// The bytes are only valid during the visit.
func EachLine(stream io.Reader, visit func(line []byte, length int64)) error {
	var line []byte
	var length int64
	for reader := bufio.NewReaderSize(stream, 64<<10); ; {
		part, err := reader.ReadSlice('\n')
		length += int64(len(part))
		if length <= MaxLine {
			line = append(line, part...)
		} else {
			line = line[:0]
		}
		if errors.Is(err, bufio.ErrBufferFull) {
			continue
		}
		if length > 0 {
			visit(line, length)
		}
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err != nil {
			return err
		}
		line = line[:0]
		length = 0
	}
}
