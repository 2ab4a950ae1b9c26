package activities

import (
	"context"
	"os"

	"github.com/synod/synod/internal/proc"
	"github.com/synod/synod/internal/run"
	"github.com/synod/synod/internal/store"
	"github.com/synod/synod/internal/toolchain"
)

// librariesDir holds what the toolchains have answered, in the host's own part of a run's folder.
const librariesDir = "libraries"

// libraries lists the folders of the standard library and of dependencies for the project in checkout.
// A toolchain that the machine lacks is no error.
func (c *call) libraries(ctx context.Context, checkout string) ([]run.Library, error) {
	found, err := c.findLibraries(ctx, checkout)
	var libraries []run.Library
	for _, library := range found {
		libraries = append(libraries, library.Library)
	}
	return libraries, err
}

// librarySources opens those folders for looking up the call's quotes.
func (c *call) librarySources(ctx context.Context, checkout string) (toolchain.Sources, error) {
	found, err := c.findLibraries(ctx, checkout)
	if err != nil {
		return toolchain.Sources{}, err
	}
	lease, err := os.Stat(c.file(store.LeaseFile)) // written just before the agent started
	if err != nil {
		return toolchain.Sources{}, err
	}
	return toolchain.Sources{Libraries: found, Before: lease.ModTime()}, nil
}

// findLibraries asks the toolchains once for each run and host, and again if a build changes what the project needs.
func (c *call) findLibraries(ctx context.Context, checkout string) ([]toolchain.Library, error) {
	shell, err := store.ReadJSON[proc.Environment](c.folder.Env())
	if err != nil {
		return nil, err
	}
	machine := toolchain.Machine{Shell: shell, Tree: c.spec.Repository.Root}
	project := toolchain.Inspect(checkout)
	key, err := store.Encode(project)
	if err != nil {
		return nil, err
	}
	cache := c.folder.Local(librariesDir, run.ShortDigest(c.host, string(key))+".json")
	if known, err := store.ReadJSON[[]toolchain.Library](cache); err == nil {
		return machine.Usable(known), nil
	}
	candidates := machine.Candidates(ctx, project)
	if err := ctx.Err(); err != nil { // an interrupted search must not be kept
		return nil, err
	}
	return machine.Usable(candidates), store.WriteJSON(cache, candidates)
}
