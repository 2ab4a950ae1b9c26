package config

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/google/renameio/v2"
)

// A project's files get the permissions that the user's umask leaves, like the rest of a checkout.
const projectDirMode, projectFileMode = 0o777, 0o666

// replaceFile replaces the file that the path leads to, so that a link stays a link. The modes are for what is new.
func replaceFile(path string, data []byte, dirMode, fileMode fs.FileMode) error {
	if err := os.MkdirAll(filepath.Dir(path), dirMode); err != nil {
		return err
	}
	target, err := followLinks(path)
	if err != nil {
		return err
	}
	// renameio keeps the permissions of a file that exists.
	return renameio.WriteFile(target, data, fileMode, renameio.WithTempDir(filepath.Dir(target)))
}

// followLinks is filepath.EvalSymlinks for a file that need not exist yet.
func followLinks(path string) (string, error) {
	const maxLinks = 40
	for range maxLinks {
		dir, name := filepath.Split(path)
		dir, err := filepath.EvalSymlinks(dir)
		if err != nil {
			return "", err
		}
		path = filepath.Join(dir, name)
		next, _ := os.Readlink(path) // it fails for what is no link
		switch {
		case next == "":
			return path, nil
		case filepath.IsAbs(next):
			path = next
		default:
			path = dir + string(filepath.Separator) + next // Join would take ".." back across a link
		}
	}
	return "", errors.New("it is behind too many links")
}
