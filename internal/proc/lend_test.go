package proc

import (
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/synod/synod/internal/run"
	"github.com/synod/synod/internal/testkit"
)

func TestAnESModuleImportsLentPackages(t *testing.T) {
	inEachSandbox(t, func(m *machine) {
		m.onPath(filepath.Dir(testkit.Program(m, "node")))
		m.project = filepath.Join(m.project, "work")
		m.write(filepath.Join(m.project, "a.mjs"), "import dep from 'dep'; console.log(dep)")
		m.write(m.inHome("app/node_modules/dep/index.js"), "module.exports = 'lent'")
		libraries := []run.Library{{Dir: m.inHome("app/node_modules"), Label: "node_modules"}}
		job := m.tight("node a.mjs 2>/dev/null || echo missing")
		job.Lend(libraries)

		require.NoError(m, LinkNodePackages(m.project, libraries))
		require.Equal(m, "lent\n", m.output(job))
		require.NoError(m, LinkNodePackages(m.project, nil))
		require.Equal(m, "missing\n", m.output(job))
	})
}

func TestPythonImportsTheProjectFromItsCheckout(t *testing.T) {
	inEachSandbox(t, func(m *machine) {
		python := testkit.Program(m, "/usr/bin/python3")
		m.write(filepath.Join(m.project, "src/app.py"), "import dep; print('checkout', dep.name)")
		m.write(m.inHome("app/site-packages/app.py"), "print('an installed copy')")
		m.write(m.inHome("app/site-packages/dep.py"), "name = 'lent'")
		job := m.tight(python + " -c 'import app'")
		job.Lend([]run.Library{{Dir: m.inHome("app/site-packages")}})
		require.Equal(m, "checkout lent\n", m.output(job))
	})
}

func TestOnlyLentPackagesStayOnThePath(t *testing.T) {
	t.Parallel()
	m := machine{T: t, home: resolved(t.TempDir()), shell: Environment{"PATH=/usr/bin"}}
	m.onPath(m.inHome("tools/bin"))
	m.onPath(m.inHome("app/bin"))
	others := m.shell.Get("PATH")
	for _, dir := range []string{"active/bin", "app/node_modules/.bin", "app/.venv/bin"} {
		m.onPath(m.inHome(dir))
	}
	for _, dir := range []string{"tools", "active", "app/.venv"} {
		m.write(m.inHome(dir+"/pyvenv.cfg"), "")
	}
	shell := m.shell.With("VIRTUAL_ENV=" + m.inHome("active"))
	require.Equal(t, others, shell.WithoutOtherPackages(m.inHome("app"), nil).Get("PATH"))
	lent := []run.Library{{Dir: m.inHome("app/.venv/lib/python3.12/site-packages")}}
	require.Equal(t, m.inHome("app/.venv/bin")+":"+others, shell.WithoutOtherPackages(m.inHome("app"), lent).Get("PATH"))
}
