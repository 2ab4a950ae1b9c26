package proc

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/synod/synod/internal/run"
)

// useEveryManager gives the project each package manager's file.
func (m *machine) useEveryManager() {
	for _, manager := range packageManagers {
		if manager.file != "" {
			m.write(filepath.Join(m.project, manager.file), "")
		}
	}
}

// writable returns those of the folders in the home in which a loose job can make a file.
func (m *machine) writable(names ...string) []string {
	script := "cd; for dir in " + strings.Join(names, " ") + "; do touch $dir/new 2>/dev/null && echo $dir; done; true"
	return strings.Fields(m.output(m.loose(script)))
}

func TestALooseJobWritesToTheCachesButNotToProgramsOrSettings(t *testing.T) {
	inEachSandbox(t, func(m *machine) {
		m.useEveryManager()
		caches := []string{
			".cache", ".cache/go-build", "go/pkg/mod", ".cargo/registry", ".cargo/git", ".npm", ".yarn/berry",
			".local/share/pnpm/store", ".bun/install/cache", ".cache/uv", ".cache/pypoetry", ".cache/pip",
			".m2/repository", ".m2/wrapper", ".gradle/caches", ".gradle/wrapper",
		}
		closed := []string{".", "go/bin", ".cargo", ".local/share/pnpm", ".bun/bin", ".m2", ".gradle", ".gradle/init.d"}
		for _, dir := range closed {
			m.write(m.inHome(dir+"/old"), "")
		}
		require.Equal(m, caches, m.writable(append(closed, caches...)...))
	})
}

func TestALooseJobFindsCachesThatWereMoved(t *testing.T) {
	inEachSandbox(t, func(m *machine) {
		m.useEveryManager()
		m.write(m.inHome(".config/go/env"), "GOMODCACHE="+m.inHome("stored")+"\n")
		m.shell = m.shell.With("MAVEN_OPTS=-Xmx1g -Dmaven.repo.local=" + m.inHome("maven"))
		caches := []string{"stored", "maven"}
		for variable, part := range map[string]string{
			"XDG_CACHE_HOME": ".", "GOCACHE": ".", "GOPATH": "pkg", "CARGO_HOME": "registry", "npm_config_cache": ".",
			"YARN_GLOBAL_FOLDER": ".", "PNPM_HOME": "store", "BUN_INSTALL": "install/cache", "UV_CACHE_DIR": ".",
			"POETRY_CACHE_DIR": ".", "PIP_CACHE_DIR": ".", "GRADLE_USER_HOME": "caches", "COREPACK_HOME": ".",
		} {
			m.shell = m.shell.With(variable + "=" + m.inHome(variable))
			caches = append(caches, filepath.Join(variable, part))
		}
		require.Equal(m, caches, m.writable(caches...))
	})
}

func TestCachesAreMadeOnlyForManagersInUseAndNeverOpenTheHome(t *testing.T) {
	t.Parallel()
	m := machine{T: t, home: t.TempDir(), project: t.TempDir()}
	shell := Environment{"HOME=" + m.home, "npm_config_cache=" + m.home, "NPM_CONFIG_CACHE=" + m.inHome(".ssh")}
	require.Empty(t, Caches(shell, m.project))
	m.write(filepath.Join(m.project, "package.json"), "")
	require.Equal(t, []string{m.inHome(".npm"), m.inHome(".cache/node/corepack")}, Caches(shell, m.project))
}

func TestALooseJobHasLoopbackButNotWhatIsHidden(t *testing.T) {
	inEachSandbox(t, func(m *machine) {
		m.write(m.inHome("state/token"), dummySecret)
		m.write(m.inHome("login"), "login\n")
		job := m.loose("cat ~/login ~/state/token 2>/dev/null; " + m.serve("tcp", "127.0.0.1:0"))
		job.Sandbox.Hidden = []string{m.inHome("state")}
		require.Equal(m, "login\nreached\n", m.output(job))
	})
}

func TestPnpmIsToldItsStoreUnderLandlock(t *testing.T) {
	inEachSandbox(t, func(m *machine) {
		const command = "printf %s $npm_config_store_dir"
		require.Empty(m, m.output(m.loose(command)))
		m.useEveryManager()
		want := map[run.SandboxKind]string{run.Landlock: m.inHome(".local/share/pnpm/store")}
		require.Equal(m, want[m.sandbox.Mechanism], m.output(m.loose(command)))
		m.shell = m.shell.With("npm_config_store_dir=" + m.inHome("chosen"))
		require.Equal(m, m.inHome("chosen"), m.output(m.loose(command)))
	})
}

func TestClosedDownloadsStayOpenToALauncherAndWhereNamed(t *testing.T) {
	inEachSandbox(t, func(m *machine) {
		m.useEveryManager()
		writable := func(program string, named ...string) []string {
			job := m.loose(`cd; for dir in .cache .cache/go-build .cache/pip go/pkg/mod .cargo/registry .npm .m2/repository
				do touch $dir/new 2>/dev/null && echo $dir; done; true`)
			job.Sandbox.CloseDownloads(m.shell, program, named)
			return strings.Fields(m.output(job))
		}
		open := []string{".cache", ".cache/go-build"}
		if m.sandbox.Mechanism == run.Landlock {
			open = append(open, ".cache/pip")
		}
		require.Equal(m, open, writable("claude"))
		require.Equal(m, append(open, ".npm", ".m2/repository"), writable("/bin/npx", m.inHome(".m2")))
	})
}
