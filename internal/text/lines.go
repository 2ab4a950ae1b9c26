package text

import (
	"bufio"
	"errors"
	"io"
)

// MaxLine bounds what is held in memory of one line that a process has printed.
const MaxLine = 16 << 20

// EachLine visits each line with its end, if it has one, and its length. A line past MaxLine comes as nothing.
// The bytes are only good during the visit.
func EachLine(stream io.Reader, visit func(line []byte, length int64)) error {
	var line []byte
	var length int64
	for reader := bufio.NewReaderSize(stream, 64<<10); ; {
		part, err := reader.ReadSlice('\n')
		if length += int64(len(part)); length <= MaxLine {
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
		if line, length = line[:0], 0; errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
	}
}
