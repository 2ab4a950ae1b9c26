package activities

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"sync"

	"github.com/synod/synod/internal/proc"
	"github.com/synod/synod/internal/run"
	"github.com/synod/synod/internal/run/frozen"
	"github.com/synod/synod/internal/store"
	"github.com/synod/synod/internal/toolchain"
	"github.com/synod/synod/internal/workspace"
)

// librariesDir holds what the toolchains have answered, in the host's own part of a run's folder.
const librariesDir = "libraries"

// libraryQuery asks for the libraries of the commit in a checkout.
type libraryQuery struct {
	folder       store.Folder
	spec         *frozen.Spec
	source       workspace.Source
	host         string
	checkout     string
	base, commit string
	setUp        bool
}

// libraries lists the folders of the standard library and of dependencies for the project in checkout, and stores
// the choice for the prompt, the quotes and the report. A toolchain that the machine lacks is no error.
func (c *call) libraries(ctx context.Context, checkout string) ([]run.Library, error) {
	chosen, err := c.selectLibraries(ctx, checkout)
	if err != nil {
		return nil, err
	}
	return chosen.Folders(), store.WriteJSON(c.file(store.DependenciesFile), chosen)
}

// librarySources opens those folders for looking up the call's quotes.
func (c *call) librarySources(ctx context.Context, checkout string) (toolchain.Sources, error) {
	chosen, err := store.ReadJSON[toolchain.Selection](c.file(store.DependenciesFile))
	if err != nil { // an earlier release has started the call
		chosen, err = c.selectLibraries(ctx, checkout)
	}
	agents := sync.OnceValue(c.agentJobs)
	suspect := func(file string) bool {
		return slices.ContainsFunc(agents(), func(job proc.Folder) bool { return job.MayHaveWritten(file) })
	}
	return toolchain.Sources{Libraries: chosen.Libraries, Suspect: suspect}, err
}

// agentJobs lists the jobs of the run's agents, without those of its set-up and checks.
func (c *call) agentJobs() []proc.Folder {
	entries, _ := os.ReadDir(c.folder.Path(store.JobsDir)) // the call's own folder is in it
	var jobs []proc.Folder
	for _, entry := range entries {
		dir := c.folder.Path(store.JobsDir, entry.Name())
		if store.Exists(filepath.Join(dir, store.LeaseFile)) {
			jobs = append(jobs, proc.Folder(dir))
		}
	}
	return jobs
}

func (c *call) selectLibraries(ctx context.Context, checkout string) (toolchain.Selection, error) {
	query := libraryQuery{
		folder: c.folder, spec: c.spec, source: c.source, host: c.host,
		checkout: checkout, base: c.Base, commit: c.Commit, setUp: c.SetUp,
	}
	if !c.Key.Kind.HasShell() {
		return query.answer(ctx)
	}
	setup, err := store.ReadOptional[run.SetupConfig](c.folder.Path(store.SetupFile))
	if err != nil {
		return toolchain.Selection{}, err
	}
	query.setUp = setup.Setup != ""
	return query.answer(ctx)
}

func (q libraryQuery) answer(ctx context.Context) (toolchain.Selection, error) {
	shell, err := store.ReadJSON[proc.Environment](q.folder.Env())
	if err != nil {
		return toolchain.Selection{}, err
	}
	machine := toolchain.Machine{Shell: shell, Tree: q.spec.Repository.Root}
	project := toolchain.Inspect(q.checkout)
	candidates, err := q.candidates(ctx, machine, project)
	if err != nil {
		return toolchain.Selection{}, err
	}
	subject := toolchain.Subject{Checkout: q.checkout, SetUp: q.setUp}
	if q.base != "" {
		subject.Changed, err = q.source.Changed(ctx, q.base, q.commit)
	}
	return machine.Select(machine.Usable(candidates), project, subject), err
}

// candidates asks the toolchains once for each run and host, and again if a build changes what the project needs.
func (q libraryQuery) candidates(
	ctx context.Context, m toolchain.Machine, p toolchain.Project,
) ([]toolchain.Library, error) {
	key, err := store.Encode(p)
	if err != nil {
		return nil, err
	}
	cache := q.folder.Local(librariesDir, run.ShortDigest(q.host, string(key))+".json")
	if known, err := store.ReadJSON[[]toolchain.Library](cache); err == nil {
		return known, nil
	}
	candidates := m.Candidates(ctx, p)
	if err := ctx.Err(); err != nil { // an interrupted search must not be kept
		return nil, err
	}
	return candidates, store.WriteJSON(cache, candidates)
}
