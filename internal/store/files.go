package store

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/google/renameio/v2"
)

// State holds prompts, code and credentials, so only its owner may read it.
const (
	DirMode  = 0o700
	FileMode = 0o600
)

// Write replaces a file atomically, keeps its mode, and makes its folder if need be.
func Write(path string, data []byte) error {
	return WriteStream(path, func(to io.Writer) error {
		_, err := to.Write(data)
		return err
	})
}

// WriteStream is Write for more than should be held in memory.
func WriteStream(path string, write func(io.Writer) error) error {
	dir := filepath.Dir(path)
	if err := os.MkdirAll(dir, DirMode); err != nil {
		return err
	}
	file, err := renameio.NewPendingFile(path,
		renameio.WithTempDir(dir), renameio.WithPermissions(FileMode), renameio.WithExistingPermissions())
	if err != nil {
		return err
	}
	defer func() { _ = file.Cleanup() }()
	sink := &firstError{to: file}
	err = write(sink)
	if sink.err != nil || err != nil {
		return cmp.Or(sink.err, err)
	}
	return file.CloseAtomicallyReplace()
}

// firstError remembers a failure to write, such as a full disk, which a child process would report only as its death.
type firstError struct {
	to  io.Writer
	err error
}

func (w *firstError) Write(data []byte) (int, error) {
	n, err := w.to.Write(data)
	w.err = cmp.Or(w.err, err)
	return n, err
}

// WriteJSON is Write for a value.
func WriteJSON[T any](path string, value T) error {
	data, err := Encode(value)
	if err != nil {
		return err
	}
	return Write(path, data)
}

// Encode is the JSON that synod stores and prints. It leaves < > & as they are, since
// people edit some of it and agents would copy the escapes into their quotes.
func Encode[T any](value T) ([]byte, error) {
	var out bytes.Buffer
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	err := encoder.Encode(value)
	return out.Bytes(), err
}

// ReadJSON reads what WriteJSON wrote.
func ReadJSON[T any](path string) (T, error) {
	var value T
	data, err := os.ReadFile(path)
	if err != nil {
		return value, err
	}
	if err := json.Unmarshal(data, &value); err != nil {
		return value, fmt.Errorf("%s is damaged: %w", path, err)
	}
	return value, nil
}

// ReadOptional is ReadJSON with the zero value for a file that is not there.
func ReadOptional[T any](path string) (T, error) {
	value, err := ReadJSON[T](path)
	if errors.Is(err, fs.ErrNotExist) {
		err = nil
	}
	return value, err
}

// Exists reports whether anything is at path.
func Exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}

// Remove deletes a file that may be gone already.
func Remove(path string) error {
	if err := os.Remove(path); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return nil
}

// RemoveAll deletes a tree even where folders in it were made read-only, as Go's module cache is.
func RemoveAll(path string) error {
	if os.RemoveAll(path) == nil {
		return nil
	}
	_ = filepath.WalkDir(path, func(p string, d fs.DirEntry, err error) error {
		if err == nil && d.IsDir() {
			_ = os.Chmod(p, DirMode) // the removal below reports what is left
		}
		return nil
	})
	return os.RemoveAll(path)
}

// Damaged reports whether an error says that a file is not valid JSON.
func Damaged(err error) bool {
	_, isSyntax := errors.AsType[*json.SyntaxError](err)
	return isSyntax
}
