// Package store knows where synod keeps things, and reads and writes them safely.
package store

import (
	"context"
	"crypto/rand"
	"errors"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/synod/synod/internal/fault"
	"github.com/synod/synod/internal/run"
)

// HomeVariable puts configuration and state into one folder.
const HomeVariable = "SYNOD_HOME"

// SharedVariable names the storage that a pool's machines share.
const SharedVariable = "SYNOD_SHARED_DIR"

// Home is one installation's configuration and state.
type Home struct {
	Dir        string
	ConfigFile string
	// Shared holds the folders of the runs on pools. Hosting means that this process is a pool's worker.
	Shared  string
	Hosting bool
}

// Locate finds the home that the environment names. It creates nothing.
func Locate() (Home, error) { return LocateWith(os.Getenv(HomeVariable), os.Getenv(SharedVariable)) }

// LocateWith is Locate with these values for HomeVariable and SharedVariable. Either may be empty.
func LocateWith(dir, shared string) (Home, error) {
	home, err := locate(dir)
	if shared != "" && err == nil {
		home.Shared, err = filepath.Abs(shared)
	}
	return home, err
}

func locate(dir string) (Home, error) {
	if dir != "" {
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

// Opened is the user's worktree of a failed stage. It is outside the run's folder, so that nothing cleans it up.
func (h Home) Opened(runID, stage string) string { return h.Path("opened", runID, stage) }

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
	if errors.Is(err, fs.ErrNotExist) || err == nil && len(data) == 0 {
		data = []byte(rand.Text())
		err = Write(path, data)
	}
	return string(data), err
}

// Repository is the folder for what belongs to one repository.
func (h Home) Repository(repo run.Repository, names ...string) string {
	return h.Path("repos", repo.Key(), filepath.Join(names...))
}
