package store

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"github.com/synod/synod/internal/run"
)

// Folder holds the text of one run.
type Folder struct {
	ID  string
	Dir string

	// local is this machine's own folder for a run on a pool, and hosted means that this process works for that pool.
	local  string
	hosted bool
}

// Path joins names onto the folder.
func (f Folder) Path(names ...string) string { return filepath.Join(f.Dir, filepath.Join(names...)) }

// CallFile is the run-relative path of one of a call's files.
func CallFile(key run.CallKey, name string) string { return filepath.Join(JobsDir, key.String(), name) }

// Call is the absolute path of a call's folder, or of a file in it.
func (f Folder) Call(key run.CallKey, name ...string) string {
	return f.Path(CallFile(key, filepath.Join(name...)))
}

// Scratch is the folder in which a seat may write what it likes. Prompts name it, so it does not name the seat.
func (f Folder) Scratch(seat string) string { return f.Local(ScratchDir, run.ShortDigest(f.ID, seat)) }

// Comment is the file with the words of a followed pull request's comment.
func (f Folder) Comment(key string) string { return f.Path(CommentsDir, key+".json") }

// Put stores data under a run-relative name.
func (f Folder) Put(name string, data []byte) (run.Ref, error) {
	return run.Ref{Path: name, Digest: run.Digest(data)}, Write(f.Path(name), data)
}

// Get reads what Put stored, and refuses it if it has changed since.
func (f Folder) Get(ref run.Ref) ([]byte, error) {
	data, err := os.ReadFile(f.Path(ref.Path))
	if err == nil && run.Digest(data) != ref.Digest {
		return nil, f.changed(ref)
	}
	return data, err
}

// PutStream is Put for more than should be held in memory.
func (f Folder) PutStream(name string, write func(io.Writer) error) (run.Ref, error) {
	digest := run.NewDigester()
	err := WriteStream(f.Path(name), func(to io.Writer) error { return write(io.MultiWriter(digest, to)) })
	return run.Ref{Path: name, Digest: digest.String()}, err
}

// Copy is Get for more than should be held in memory. What it has written is of no use after an error.
func (f Folder) Copy(to io.Writer, ref run.Ref) error {
	file, err := os.Open(f.Path(ref.Path))
	if err != nil {
		return err
	}
	defer file.Close()
	digest := run.NewDigester()
	if _, err := io.Copy(io.MultiWriter(digest, to), file); err != nil {
		return err
	}
	if digest.String() != ref.Digest {
		return f.changed(ref)
	}
	return nil
}

// Open is Get for a file that is read in parts. The caller calls done once it has read them.
func (f Folder) Open(ref run.Ref) (content *io.SectionReader, done func(), err error) {
	if err := f.Copy(io.Discard, ref); err != nil {
		return nil, nil, err
	}
	file, err := os.Open(f.Path(ref.Path))
	if err != nil {
		return nil, nil, err
	}
	size, err := file.Seek(0, io.SeekEnd)
	if err != nil {
		return nil, nil, errors.Join(err, file.Close())
	}
	return io.NewSectionReader(file, 0, size), func() { _ = file.Close() }, nil
}

func (f Folder) changed(ref run.Ref) error {
	return fmt.Errorf("%s was changed after the run stored it", f.Path(ref.Path))
}

// PutJSON is Put for a value.
func PutJSON[T any](f Folder, name string, value T) (run.Ref, error) {
	data, err := Encode(value)
	if err != nil {
		return run.Ref{}, err
	}
	return f.Put(name, data)
}

// PutByContent stores a value in dir under its own digest, so that writing it again changes nothing.
func PutByContent[T any](f Folder, dir string, value T) (run.Ref, error) {
	data, err := Encode(value)
	if err != nil {
		return run.Ref{}, err
	}
	return f.Put(filepath.Join(dir, run.Digest(data)[:16]+".json"), data)
}

// GetJSON is Get for a value. An empty reference gives the zero value.
func GetJSON[T any](f Folder, ref run.Ref) (T, error) {
	var value T
	if ref.Path == "" {
		return value, nil
	}
	data, err := f.Get(ref)
	if err != nil {
		return value, err
	}
	return value, json.Unmarshal(data, &value)
}

// Abandoned reports whether the run was cancelled without its workflow.
func (f Folder) Abandoned() bool { return Exists(f.Path(AbandonedFile)) }

// Published reports whether the run got as far as its first record.
func (f Folder) Published() bool { return Exists(f.Path(RecordFile)) }
