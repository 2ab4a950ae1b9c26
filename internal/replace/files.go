package replace

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"syscall"
)

// Digest identifies the content of a file, a link or a whole folder. Permissions and times do not count.
func Digest(path string) (string, error) {
	whole := sha256.New()
	err := filepath.WalkDir(path, func(name string, entry fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		content, err := contentOf(name, entry.Type())
		_, _ = fmt.Fprintf(whole, "%q %s %q\n", strings.TrimPrefix(name, path), entry.Type(), content) // a hash cannot fail
		return err
	})
	return hex.EncodeToString(whole.Sum(nil)), err
}

func contentOf(path string, kind fs.FileMode) (string, error) {
	if kind == fs.ModeSymlink {
		return os.Readlink(path)
	}
	if !kind.IsRegular() {
		return "", nil
	}
	file, err := os.Open(path)
	if err != nil {
		return "", err
	}
	defer file.Close()
	sum := sha256.New()
	_, err = io.Copy(sum, file)
	return string(sum.Sum(nil)), err
}

// copyAll copies a file, a link or a whole folder to a name that is free.
func copyAll(from, to string) error {
	return filepath.Walk(from, func(source string, info fs.FileInfo, err error) error {
		if err != nil {
			return err
		}
		target := to + strings.TrimPrefix(source, from)
		switch {
		case info.IsDir():
			return os.Mkdir(target, fs.ModePerm)
		case info.Mode().IsRegular():
			return copyFile(source, target, info.Mode())
		default:
			return copyLink(source, target)
		}
	})
}

func copyLink(from, to string) error {
	destination, err := os.Readlink(from)
	if err != nil {
		return err
	}
	return os.Symlink(destination, to)
}

func copyFile(from, to string, mode fs.FileMode) error {
	source, err := os.Open(from)
	if err != nil {
		return err
	}
	defer source.Close()
	target, err := os.OpenFile(to, os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode)
	if err != nil {
		return err
	}
	defer target.Close()
	if _, err := io.Copy(target, source); err != nil {
		return err
	}
	return target.Sync() // the old version is about to go, and some file systems tell of a full disk only now
}

// inherit gives a copy of source the owner of the file that it replaces, and the permissions that the umask took.
func inherit(copied, source, replaced string) error {
	wanted, err := os.Lstat(source)
	if err != nil {
		return err
	}
	old, err := os.Lstat(replaced)
	if err != nil {
		return err
	}
	if !wanted.Mode().IsRegular() || !old.Mode().IsRegular() {
		return nil
	}
	if owner, ok := old.Sys().(*syscall.Stat_t); ok {
		_ = os.Chown(copied, int(owner.Uid), int(owner.Gid)) // only root may give a file away
	}
	_ = os.Chmod(copied, wanted.Mode()) // some file systems have no permissions
	return nil
}
