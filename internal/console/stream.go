package console

import (
	"bufio"
	"io"
	"os"
	"strings"

	"github.com/synod/synod/internal/proc"
	"github.com/synod/synod/internal/provider"
	"github.com/synod/synod/internal/run"
	"github.com/synod/synod/internal/store"
)

// Stream reads what one call prints, a stretch at a time.
type Stream struct {
	path     string
	describe func([]byte) string
	offset   int64
}

// OpenStream puts the events into words, unless raw is set.
func OpenStream(folder store.Folder, spec *run.Spec, key run.CallKey, raw bool) *Stream {
	s := &Stream{path: proc.Folder(folder.Call(key)).Stdout(), describe: func(line []byte) string { return strings.TrimSuffix(string(line), "\n") }}
	if adapter, err := provider.Of(spec, folder.SeatOf(spec, key)); err == nil && !raw {
		s.describe = adapter.Describe
	}
	return s
}

// Read visits the new lines. A line without its end waits for the next Read, unless the call has ended.
func (s *Stream) Read(ended bool, visit func(string)) {
	file, err := os.Open(s.path)
	if err != nil {
		return // it has printed nothing yet
	}
	defer file.Close()
	if _, err := file.Seek(s.offset, io.SeekStart); err != nil {
		return
	}
	for reader := bufio.NewReader(file); ; {
		line, err := reader.ReadBytes('\n')
		if err == nil || ended {
			s.offset += int64(len(line))
			if words := s.describe(line); strings.TrimSpace(words) != "" {
				visit(words)
			}
		}
		if err != nil {
			return
		}
	}
}
