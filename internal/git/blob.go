package git

import (
	"fmt"
	"io"
)

// Blob returns the first limit bytes of a blob, and reports whether that is all of it.
func (o *Objects) Blob(id string, limit int) (data []byte, whole bool, err error) {
	if _, err := io.WriteString(o.in, id+"\x00"); err != nil {
		return nil, false, err
	}
	header, err := o.out.ReadString('\n')
	if err != nil {
		return nil, false, fmt.Errorf("git cat-file: read %s: %w", id, err)
	}
	var size int
	if _, err := fmt.Sscanf(header, id+" blob %d", &size); err != nil {
		return nil, false, fmt.Errorf("the repository lacks the file %s: git cat-file said %q", id, header)
	}
	data = make([]byte, min(size, limit))
	if _, err := io.ReadFull(o.out, data); err != nil {
		return nil, false, fmt.Errorf("git cat-file: read %s: %w", id, err)
	}
	_, err = o.out.Discard(size - len(data) + 1)
	return data, len(data) == size, err
}
