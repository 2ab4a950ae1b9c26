package proc

import (
	"path/filepath"
	"slices"

	"github.com/synod/synod/internal/run"
	"github.com/synod/synod/internal/store"
)

// nameServices have the sockets through which DNS names are looked up.
var nameServices = []string{"/run/systemd/resolve", "/run/nscd", "/run/resolvconf", "/run/NetworkManager/resolv.conf"}

// Loose is the sandbox for work on a project that needs the user's tools, logins and network: it can read nearly
// everything, and write to the download caches and to what the user has named.
func Loose(c run.SandboxConfig, shell Environment, project string) *Sandbox {
	return &Sandbox{
		Mechanism: c.Mechanism, Program: c.Program, Visible: []string{"/"},
		Shared:  slices.Concat(Caches(shell, project), cargoLocks(shell), c.Writable),
		Sockets: slices.Concat(nameServices, c.Sockets),
		Set:     pnpmStore(c.Mechanism, shell, project),
	}
}

// CloseDownloads makes the package managers' downloads read-only in a loose sandbox, except for the folders that the
// user has named. program is what the job starts. Under Landlock, a folder within ~/.cache stays writable.
func (s *Sandbox) CloseDownloads(shell Environment, program string, named []string) {
	for _, dir := range downloads(shell, program) {
		if !filepath.IsAbs(dir) || insideAny(existing(named...), resolved(dir)) {
			continue
		}
		s.Shared = slices.DeleteFunc(s.Shared, func(shared string) bool { return shared == dir })
		holds := func(shared string) bool { return inside(resolved(dir), shared) }
		holdsShared := slices.ContainsFunc(existing(s.Shared...), holds)
		if insideAny(existing(s.Shared...), resolved(dir)) && !holdsShared {
			s.Guarded = append(s.Guarded, dir)
		}
	}
}

// pnpmStore names pnpm's usual store. Under Landlock pnpm would find that it cannot write beside that, and make
// another in the project, where it would be committed.
func pnpmStore(mechanism run.SandboxKind, shell Environment, project string) []string {
	needed := mechanism == run.Landlock && store.Exists(filepath.Join(project, "pnpm-lock.yaml"))
	if !needed || len(shell.Only(pnpmStoreVariables...)) > 0 {
		return nil
	}
	dir := shell.ofHome(".local/share/pnpm/store")
	return []string{"npm_config_store_dir=" + dir, "pnpm_config_store_dir=" + dir}
}

// withOwnGradleDaemons keeps Gradle from handing the build to a daemon of the user's, which runs outside the sandbox.
func withOwnGradleDaemons(env Environment, temp string) Environment {
	return env.withJavaOption("GRADLE_OPTS", "org.gradle.daemon.registry.base", filepath.Join(temp, "gradle-daemons"))
}
