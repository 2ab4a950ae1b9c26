package workspace

import (
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"slices"

	"golang.org/x/sync/errgroup"
	"golang.org/x/sys/unix"
)

type stamp struct {
	Mode    fs.FileMode
	Size    int64
	Inode   uint64
	Changed int64
}

func stampOf(s *unix.Stat_t) stamp {
	mode := fs.FileMode(s.Mode) & fs.ModePerm
	switch s.Mode & unix.S_IFMT {
	case unix.S_IFREG:
	case unix.S_IFDIR:
		mode |= fs.ModeDir
	case unix.S_IFLNK:
		mode |= fs.ModeSymlink
	default:
		mode |= fs.ModeIrregular
	}
	if s.Mode&unix.S_ISGID != 0 { // folders inherit it
		mode |= fs.ModeSetgid
	}
	return stamp{Mode: mode, Size: s.Size, Inode: s.Ino, Changed: s.Ctim.Nano()}
}

// stampAt follows no link. Of a folder it gives only the mode, since the rest changes with its entries.
func stampAt(dir int, name string) (stamp, error) {
	var stat unix.Stat_t
	if err := unix.Fstatat(dir, name, &stat, unix.AT_SYMLINK_NOFOLLOW); err != nil {
		return stamp{}, &fs.PathError{Op: "lstat", Path: name, Err: err}
	}
	s := stampOf(&stat)
	if s.Mode.IsDir() {
		s = stamp{Mode: s.Mode}
	}
	return s, nil
}

func (s stamp) enterable() bool { return s.Mode.IsDir() && s.Mode&0o500 == 0o500 }

// openFolder is one that a walk is visiting. Its path is "." for the root.
type openFolder struct {
	file *os.File
	fd   int
	path string
	own  stamp
}

func (d openFolder) stamp(name string) (stamp, error) { return stampAt(d.fd, name) }

// names are sorted, and leave out the .git pointer.
func (d openFolder) names() ([]string, error) {
	names, err := d.file.Readdirnames(-1)
	slices.Sort(names)
	return slices.DeleteFunc(names, func(name string) bool { return d.path == "." && name == ".git" }), err
}

func (d openFolder) stampEntries() (folder, error) {
	names, err := d.names()
	f := folder{Path: d.path, Own: d.own, Names: names, Stamps: make([]stamp, len(names))}
	for i := 0; i < len(names) && err == nil; i++ {
		f.Stamps[i], err = d.stamp(names[i])
	}
	return f, err
}

// walk visits root and the folders that visit names, several at a time.
func walk(root string, visit func(openFolder) (enter []string, err error)) error {
	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0))
	var descend func(path string) error
	descend = func(path string) error {
		enter, err := visitFolder(root, path, visit)
		for _, name := range enter {
			if err != nil {
				break
			}
			next := filepath.Join(path, name)
			started := group.TryGo(func() error { return descend(next) })
			if !started {
				err = descend(next)
			}
		}
		return err
	}
	group.Go(func() error { return descend(".") })
	return group.Wait()
}

func visitFolder(root, path string, visit func(openFolder) ([]string, error)) ([]string, error) {
	var stat unix.Stat_t
	fd, err := unix.Open(filepath.Join(root, path), unix.O_RDONLY|unix.O_DIRECTORY|unix.O_NOFOLLOW|unix.O_CLOEXEC, 0)
	if err != nil {
		return nil, &fs.PathError{Op: "open", Path: filepath.Join(root, path), Err: err}
	}
	file := os.NewFile(uintptr(fd), path)
	defer file.Close()
	if err := unix.Fstat(fd, &stat); err != nil {
		return nil, err
	}
	return visit(openFolder{file, fd, path, stampOf(&stat)})
}
