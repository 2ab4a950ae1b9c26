package console

import (
	"bytes"
	"io"
	"os"
	"strings"

	"github.com/synod/synod/internal/agent/provider"
	"github.com/synod/synod/internal/proc"
	"github.com/synod/synod/internal/run"
	"github.com/synod/synod/internal/run/frozen"
	"github.com/synod/synod/internal/secret"
	"github.com/synod/synod/internal/store"
	"github.com/synod/synod/internal/text"
)

// Stream reads what one call prints, a stretch at a time.
type Stream struct {
	path     string
	describe func([]byte) provider.Doing
	offset   int64
	// secrets are those that the supervisor may not have overwritten yet.
	secrets secret.Mask
}

// OpenStream puts the events into words, unless raw is set.
func OpenStream(folder store.Folder, spec *frozen.Spec, key run.CallKey, raw bool) *Stream {
	s := &Stream{secrets: folder.Secrets(), path: proc.Folder(folder.Call(key)).Stdout(), describe: verbatim}
	if adapter, err := provider.Of(spec, folder.SeatOf(spec, key)); err == nil && !raw {
		s.describe = adapter.Describe
	}
	return s
}

func verbatim(line []byte) provider.Doing {
	return provider.Doing{Text: strings.TrimSuffix(string(line), "\n")}
}

// Read visits the new lines. A line without its end waits for the next Read, unless the call has ended.
func (s *Stream) Read(ended bool, visit func(provider.Doing)) {
	if info, err := os.Stat(s.path); err != nil || info.Size() == s.offset {
		return // it has printed nothing new
	}
	file, err := os.Open(s.path)
	if err != nil {
		return
	}
	defer file.Close()
	if _, err := file.Seek(s.offset, io.SeekStart); err != nil {
		return
	}
	// What cannot be read now is read next time.
	_ = text.EachLine(file, func(line []byte, length int64) {
		if int64(len(line)) == length && !ended && !bytes.HasSuffix(line, []byte{'\n'}) {
			return
		}
		s.offset += length
		if doing := s.describe(s.secrets.Hide(line)); strings.TrimSpace(doing.String()) != "" {
			visit(doing)
		}
	})
}
