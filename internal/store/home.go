// Package store knows where synod keeps things, and reads and writes them safely.
package store

import (
	"cmp"
	"context"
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

// HomeVariable puts configuration and state into one folder.
const HomeVariable = "SYNOD_HOME"

// SharedVariable names the storage that a pool's machines share.
const SharedVariable = "SYNOD_SHARED_DIR"

// LastRun is the RUN that means the one started last.
const LastRun = "last"

// Home is one installation's configuration and state.
type Home struct {
	Dir        string
	ConfigFile string
	// Shared holds the folders of the runs on pools. Hosting means that this process is a pool's worker.
	Shared  string
	Hosting bool
}

// Locate finds the home that the environment names. It creates nothing.
func Locate() (Home, error) {
	home, err := locate()
	if shared := os.Getenv(SharedVariable); shared != "" && err == nil {
		home.Shared, err = filepath.Abs(shared)
	}
	return home, err
}

func locate() (Home, error) {
	if dir := os.Getenv(HomeVariable); dir != "" {
		dir, err := filepath.Abs(dir)
		return At(dir), err
	}
	user, err := os.UserHomeDir()
	if err != nil {
		return Home{}, fault.Usage("cannot tell where to keep state: %w", err).Next("set HOME or %s", HomeVariable)
	}
	xdg := func(variable, fallback string) string {
		if dir := os.Getenv(variable); filepath.IsAbs(dir) {
			return filepath.Join(dir, "synod")
		}
		return filepath.Join(user, fallback, "synod")
	}
	return Home{
		Dir:        xdg("XDG_STATE_HOME", ".local/state"),
		ConfigFile: filepath.Join(xdg("XDG_CONFIG_HOME", ".config"), "config.toml"),
	}, nil
}

// At is the home that has everything in dir.
func At(dir string) Home { return Home{Dir: dir, ConfigFile: filepath.Join(dir, "config.toml")} }

// Path joins names onto the state folder.
func (h Home) Path(names ...string) string {
	return filepath.Join(h.Dir, filepath.Join(names...))
}

// TaskQueue is this home's own queue, so that several machines can share a cluster.
func (h Home) TaskQueue(ctx context.Context) (string, error) {
	id, err := Secret(ctx, h.Path("id"))
	return "synod-" + run.ShortDigest(id), err
}

// Secret returns the random text kept at path, which the first caller makes.
func Secret(ctx context.Context, path string) (string, error) {
	unlock, err := Lock(ctx, path+".lock")
	if err != nil {
		return "", err
	}
	defer unlock()
	data, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		data = []byte(rand.Text())
		err = Write(path, data)
	}
	return string(data), err
}

// Repository is the folder for what belongs to one repository.
func (h Home) Repository(repo run.Repository, names ...string) string {
	return h.Path("repos", repo.Key(), filepath.Join(names...))
}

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
		return Folder{}, fault.New("cannot keep state in %s: %w", root, err).Next("point %s at a folder that you can write to", variable)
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
	own, errOwn := named(h.Path("runs"), At(h.Dir).Run)
	if h.Shared == "" {
		return own, errOwn
	}
	shared, errShared := named(filepath.Join(h.Shared, "runs"), h.sharedRun)
	return append(own, shared...), errors.Join(errOwn, errShared)
}

// OpenRuns lists this home's own runs that have not been cleaned up after.
func (h Home) OpenRuns() ([]Folder, error) { return named(h.Path("open"), h.Run) }

// OpenMarker exists while a run is open, and names its daemon or pool. Whoever is starting the run holds it as a lock.
func (h Home) OpenMarker(id string) string {
	if h.shares(id) {
		return filepath.Join(h.Shared, "open", id)
	}
	return h.Path("open", id)
}

func named(dir string, folder func(id string) Folder) ([]Folder, error) {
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
