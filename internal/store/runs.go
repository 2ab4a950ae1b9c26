package store

import (
	"cmp"
	"crypto/rand"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/synod/synod/internal/fault"
	"github.com/synod/synod/internal/run"
	"github.com/synod/synod/internal/text"
)

// LastRun is the RUN that means the one started last.
const LastRun = "last"

// Run is the folder of the run with exactly that id.
func (h Home) Run(id string) Folder {
	if h.shares(id) {
		return h.sharedRun(id)
	}
	return Folder{ID: id, Dir: h.Path("runs", id)}
}

// NewRun makes an empty folder under a fresh id, on the shared storage for a run on a pool.
func (h Home) NewRun(pooled bool) (Folder, error) {
	root, variable := h.Dir, HomeVariable
	if pooled {
		root, variable = h.Shared, SharedVariable
	}
	if err := os.MkdirAll(filepath.Join(root, "runs"), DirMode); err != nil {
		return Folder{}, fault.New("cannot keep state in %s: %w", root, err).
			Next("point %s at a folder that you can write to", variable)
	}
	for {
		id := strings.ToLower(rand.Text()[:8])
		if err := os.Mkdir(filepath.Join(root, "runs", id), DirMode); !errors.Is(err, fs.ErrExist) {
			return h.Run(id), err
		}
	}
}

// Runs lists every run's folder.
func (h Home) Runs() ([]Folder, error) {
	own, errOwn := foldersIn(h.Path("runs"), At(h.Dir).Run)
	if h.Shared == "" {
		return own, errOwn
	}
	shared, errShared := foldersIn(filepath.Join(h.Shared, "runs"), h.sharedRun)
	return append(own, shared...), errors.Join(errOwn, errShared)
}

// OpenRuns lists this home's own runs that still have their open marker.
func (h Home) OpenRuns() ([]Folder, error) { return foldersIn(h.Path("open"), h.Run) }

// OpenMarker exists while a run is open, and names its daemon or pool. Whoever is starting the run holds it as a lock.
func (h Home) OpenMarker(id string) string {
	if h.shares(id) {
		return filepath.Join(h.Shared, "open", id)
	}
	return h.Path("open", id)
}

func foldersIn(dir string, folder func(id string) Folder) ([]Folder, error) {
	entries, err := os.ReadDir(dir)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	folders := make([]Folder, 0, len(entries))
	for _, entry := range entries {
		if !strings.HasPrefix(entry.Name(), ".") {
			folders = append(folders, folder(entry.Name()))
		}
	}
	return folders, err
}

// SetLast makes the run the one that LastRun means.
func (h Home) SetLast(repo run.Repository, id string) error {
	return errors.Join(Write(h.Repository(repo, LastRun), []byte(id)), Write(h.Path(LastRun), []byte(id)))
}

// Last is the run started last in repo or, when that has none, anywhere.
func (h Home) Last(repo run.Repository) (Folder, error) {
	here, _ := os.ReadFile(h.Repository(repo, LastRun))
	anywhere, _ := os.ReadFile(h.Path(LastRun))
	id := cmp.Or(string(here), string(anywhere))
	if id == "" {
		return Folder{}, fault.Usage("there is no run yet").Next("start one with `synod review`, or see `synod demo`")
	}
	return h.Find(id)
}

// Find resolves an id or a unique prefix of one.
func (h Home) Find(prefix string) (Folder, error) {
	if folder := h.Run(prefix); filepath.Base(folder.Dir) == prefix && folder.Published() {
		return folder, nil
	}
	folders, err := h.Runs()
	if err != nil {
		return Folder{}, err
	}
	var ids []string
	for _, folder := range folders {
		if prefix != "" && strings.HasPrefix(folder.ID, prefix) && folder.Published() {
			ids = append(ids, folder.ID)
		}
	}
	switch len(ids) {
	case 0:
		return Folder{}, fault.Usage("there is no run %q", prefix).Next("see `synod list`")
	case 1:
		return h.Run(ids[0]), nil
	default:
		return Folder{}, fault.Usage("%q could be any of %s", prefix, text.Capped(ids, 5)).Next("give more of the id")
	}
}
