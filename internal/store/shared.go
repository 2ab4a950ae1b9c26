package store

import (
	"cmp"
	"os"
	"path/filepath"

	"github.com/synod/synod/internal/fault"
	"github.com/synod/synod/internal/pool"
)

// The files of a run on a pool.
const (
	// BundleFile has the code.
	BundleFile = "code.bundle"
	// PlacementFile names the host.
	PlacementFile = "placement.json"
	// HostingFile is in each host's own folder for the run.
	HostingFile = "hosting.json"
)

func (h Home) shares(id string) bool {
	return h.Shared != "" && Exists(filepath.Join(h.Shared, "runs", id))
}

func (h Home) sharedRun(id string) Folder {
	return Folder{ID: id, Dir: filepath.Join(h.Shared, "runs", id), local: h.Path("guests", id), hosted: h.Hosting}
}

// CheckShared refuses a home that has no shared storage. That is never made unasked: it may be a mount that is missing.
func (h Home) CheckShared() error {
	if h.Shared == "" {
		return fault.Usage("a pool needs storage that its machines share").
			Next("mount it, and set %s to that folder", SharedVariable)
	}
	if info, err := os.Stat(h.Shared); err != nil || !info.IsDir() {
		return fault.Usage("%s, %s, is no folder", SharedVariable, h.Shared).Next("mount the pool's storage there")
	}
	return nil
}

// OpenShared lists the open runs of all pools.
func (h Home) OpenShared() ([]Folder, error) {
	return foldersIn(filepath.Join(h.Shared, "open"), h.sharedRun)
}

// LocalPoolRuns lists the runs on pools of which this machine keeps something.
func (h Home) LocalPoolRuns() ([]Folder, error) { return foldersIn(h.Path("guests"), h.sharedRun) }

// Local is Path for what must not leave this machine.
func (f Folder) Local(names ...string) string {
	return filepath.Join(cmp.Or(f.local, f.Dir), filepath.Join(names...))
}

// Placement is empty until a host has claimed the run.
func (f Folder) Placement() (pool.Placement, error) {
	return ReadOptional[pool.Placement](f.Path(PlacementFile))
}

// Open reports whether a run is open. If the shared storage is not mounted, a run on a pool counts as open
// for as long as this machine has a folder for it.
func (h Home) Open(id string) bool {
	return Exists(h.OpenMarker(id)) || !h.shares(id) && Exists(h.Path("guests", id))
}
