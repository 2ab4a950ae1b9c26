package workspace

import (
	"bufio"
	"bytes"
	"encoding/gob"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/synod/synod/internal/store"
)

// manifest is the write check's baseline. Git compares change times in whole seconds, and so misses an
// edit that keeps size and mtime; the manifest has them in nanoseconds, and no process can set them.
type manifest struct {
	Commit string

	// Furnished is the digest of the set-up that a build checkout has, or empty if it has none.
	// gob stores fields by name, so this one keeps the name under which it was released.
	Furnished string
	// Extras are the paths that the set-up added.
	Extras []string

	// folders are sorted by path. They follow the rest in the file, so that Holds need not read them.
	folders []folder
}

// folder lists its entries by name. Adding, removing or renaming one changes Own.
type folder struct {
	Path   string
	Own    stamp
	Names  []string
	Stamps []stamp
}

func (m manifest) isSetUp() bool { return m.Furnished != "" }

func (m manifest) folder(path string) folder {
	byPath := func(f folder, path string) int { return strings.Compare(f.Path, path) }
	if i, found := slices.BinarySearchFunc(m.folders, path, byPath); found {
		return m.folders[i]
	}
	return folder{}
}

// lookup finds a path's stamp, which is the zero value for a path that is not there.
func (m manifest) lookup(path string) stamp {
	f := m.folder(filepath.Dir(path))
	if i, found := slices.BinarySearch(f.Names, filepath.Base(path)); found {
		return f.Stamps[i]
	}
	return stamp{}
}

// extra reports whether a path is there by set-up. The path of a folder in Extras ends in a slash.
func (m manifest) extra(path string) bool {
	for ; path != "." && path != "/"; path = filepath.Dir(path) {
		if _, found := slices.BinarySearch(m.Extras, path); found {
			return true
		}
		if _, found := slices.BinarySearch(m.Extras, path+"/"); found {
			return true
		}
	}
	return false
}

// writeManifest stamps a tree. A folder whose own stamp is the same in earlier keeps the stamps from there: git
// replaces a file and never writes into one, so each of its changes shows in the folder's stamp.
func writeManifest(path, root string, m, earlier manifest) error {
	var collecting sync.Mutex
	m.folders = nil
	err := walk(root, func(dir openFolder) (enter []string, err error) {
		f := earlier.folder(dir.path)
		if f.Own != dir.own {
			f, err = dir.stampEntries()
		}
		for i, s := range f.Stamps {
			if s.Mode.IsDir() {
				enter = append(enter, f.Names[i])
			}
		}
		collecting.Lock()
		defer collecting.Unlock()
		m.folders = append(m.folders, f)
		return enter, err
	})
	slices.SortFunc(m.folders, func(a, b folder) int { return strings.Compare(a.Path, b.Path) })
	if err != nil {
		return err
	}
	return m.save(path)
}

// save uses gob, since file names need not be valid UTF-8.
func (m manifest) save(path string) error {
	var encoded bytes.Buffer
	encoder := gob.NewEncoder(&encoded)
	if err := encoder.Encode(m); err != nil {
		return err
	}
	if err := encoder.Encode(m.folders); err != nil {
		return err
	}
	return store.Write(path, encoded.Bytes())
}

func readManifest(path string) (manifest, error) { return decodeManifest(path, true) }

// readManifestHeader is readManifest without the folders.
func readManifestHeader(path string) (manifest, error) { return decodeManifest(path, false) }

func decodeManifest(path string, whole bool) (m manifest, err error) {
	file, err := os.Open(path)
	if err != nil {
		return m, err
	}
	defer file.Close()
	reader := bufio.NewReader(file)
	decoder := gob.NewDecoder(reader)
	if err := decoder.Decode(&m); err != nil {
		return m, err
	}
	if whole {
		err = decoder.Decode(&m.folders)
	} else {
		_, err = reader.Peek(1) // a manifest without folders is no baseline
	}
	return m, err
}
