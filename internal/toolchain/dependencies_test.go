package toolchain

import (
	"maps"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/synod/synod/internal/proc"
	"github.com/synod/synod/internal/run"
)

type files = map[string]string

// choose plants the user's tree and the checkout, and selects the checkout's libraries. Later layers win.
func choose(t *testing.T, s Subject, layers ...files) (Selection, Sources) {
	t.Helper()
	all := files{}
	for _, layer := range layers {
		maps.Copy(all, layer)
	}
	root := plant(t, all)
	m := Machine{Shell: proc.Environment{"HOME=" + root + "/home", "PATH=" + root + "/bin"}, Tree: root + "/tree"}
	s.Checkout = root + "/checkout"
	project := Inspect(s.Checkout)
	chosen := m.Select(m.Usable(m.Candidates(t.Context(), project)), project, s)
	return chosen, Sources{Libraries: chosen.Libraries, Suspect: noSuspect}
}

func reasons(s Selection) string {
	joined := ""
	for _, missing := range s.Missing {
		joined += missing.Name + ": " + missing.Reason
	}
	return joined
}

func TestTheUsersNodePackagesCountOnlyIfTheyAreTheCodes(t *testing.T) {
	const manifest = `{"dependencies": {"ms": "^2"}}` + "\n"
	const lock = `{"packages": {"node_modules/ms": {"version": "2.1.3"}}}`
	const others = ", so the installed versions may be others"
	same := files{
		"tree/package.json": manifest, "tree/package-lock.json": lock,
		"checkout/package.json": manifest, "checkout/package-lock.json": lock,
		"tree/node_modules/ms/package.json": `{"version": "2.1.3"}`, "tree/node_modules/ms/index.js": "a",
	}
	for name, test := range map[string]struct {
		subject   Subject
		files     files
		quotable  bool
		missing   string
		installed []string
	}{
		"same":      {subject: Subject{Changed: []string{"a.js", "testdata/package.json"}}, quotable: true},
		"line ends": {files: files{"tree/package.json": `{"dependencies": {"ms": "^2"}}` + "\r\n"}, quotable: true},
		"touched": {
			subject: Subject{Changed: []string{"package-lock.json"}},
			missing: "Node packages: the change touches package-lock.json" + others,
		},
		"another lockfile": {
			files:   files{"checkout/yarn.lock": ""},
			missing: "Node packages: the working tree has another yarn.lock" + others,
		},
		"not installed anew": {
			files:   files{"tree/node_modules/ms/package.json": `{"version": "2.0.0"}`},
			missing: "Node packages: these are installed in another version than the code asks for: ms",
		},
		"hoisted, and one absent": {
			subject: Subject{Changed: []string{"web/a.js"}},
			files: files{
				"tree/web/package.json":     `{"dependencies": {"ms": "*", "b": "1"}}`,
				"checkout/web/package.json": `{"dependencies": {"ms": "*", "b": "1"}}`,
			},
			quotable: true, missing: "Node packages: these are not installed: b",
		},
		"absent where the change is not": {
			files: files{
				"tree/web/package.json":     `{"dependencies": {"b": "1"}}`,
				"checkout/web/package.json": `{"dependencies": {"b": "1"}}`,
			},
			quotable: true,
		},
		"set up": {
			subject: Subject{SetUp: true}, files: files{"checkout/node_modules/ms/index.js": "b"},
			installed: []string{"node_modules"},
		},
		"set up otherwise": {
			subject: Subject{SetUp: true}, missing: "Node packages: the set-up did not install these in the checkout: ms",
		},
	} {
		chosen, sources := choose(t, test.subject, same, test.files)
		require.Equal(t, test.quotable, names(sources, "node_modules/ms/index.js") != "", name)
		require.Equal(t, test.quotable, chosen.Borrowed, name)
		require.Equal(t, test.missing, reasons(chosen), name)
		require.Equal(t, test.installed, chosen.Installed, name)
	}
}

func TestTheUsersPythonPackagesCountOnlyIfTheyAreTheCodes(t *testing.T) {
	const packages = "/.venv/lib/python3.12/site-packages/"
	const different = "Python packages: these are installed in another version than the code asks for: my-dep"
	installed := files{"tree" + packages + "My_Dep-1.2.0.dist-info/METADATA": "", "tree" + packages + "dep.py": "a"}
	for _, test := range []struct {
		file, content string
		quotable      bool
		missing       string
	}{
		{"requirements.txt", "# a\n-e .\n./b\nmy.dep[x]==1.2 \\\n --hash=1\nwin==1 ; os_name == 'nt'", true, ""},
		{"requirements.txt", "my-dep==1.*\nother>=1\n", true, "Python packages: these are not installed: other"},
		{"requirements.txt", "my-dep==1.3\n", false, different},
		{"pyproject.toml", "project.dependencies = ['my-dep (==1.1)']", false, different},
		{"uv.lock", "[[package]]\nname = 'my-dep'\nversion = '1.1'\nsource = {a = 'b'}", false, different},
		{"uv.lock", "package = [{name = 'my-dep', version = '1.1'}, {name = 'my-dep', version = '1.2'}]", true, ""},
	} {
		project := files{"checkout/a.py": "", "checkout/" + test.file: test.content, "tree/" + test.file: test.content}
		chosen, sources := choose(t, Subject{}, installed, project)
		require.Equal(t, test.quotable, names(sources, "site-packages/dep.py") != "", test.content)
		require.Equal(t, test.missing, reasons(chosen), test.content)
	}

	chosen, sources := choose(t, Subject{SetUp: true}, installed, files{
		"checkout/a.py": "", "checkout" + packages + "dep.py": "b", "tree/.venv/pyvenv.cfg": "home = {}/python/bin",
		"python/lib/python3.12/os.py": "a", "python/lib/python3.12/site-packages/dep.py": "c",
	})
	require.Equal(t, run.Dependencies{Installed: []string{".venv/lib/python3.12/site-packages"}}, chosen.Dependencies)
	require.Empty(t, names(sources, "site-packages/dep.py"))
	require.Equal(t, "python3.12/os.py", names(sources, "os.py"))
}

func TestOnlyTheRequiredVersionOfAGoModuleCounts(t *testing.T) {
	machine := files{"bin/go": fakeGo, "checkout/go.sum": "a.org/old v1.0.0 h1:\na.org/old v0.9.0/go.mod h1:\n" +
		"a.org/Dep v1.1.0 h1:\n"}
	machine["checkout/go.mod"] = `module m
		require (
			a.org/Dep v1.0.0
			a.org/forked v1.0.0
			a.org/local v1.0.0
			a.org/absent v1.0.0
		)
		replace a.org/forked => a.org/fork v1.5.0
		replace a.org/local => ./local`
	chosen, _ := choose(t, Subject{}, machine)
	require.Equal(t, "Go modules: these are not downloaded: a.org/!dep@v1.0.0, a.org/absent@v1.0.0, a.org/fork@v1.5.0",
		reasons(chosen))
	chosen, _ = choose(t, Subject{}, machine, files{"checkout/vendor/modules.txt": ""})
	require.Empty(t, chosen.Missing)

	counts := map[string]bool{
		"a.org/!dep@v1.0.0": true, "a.org/fork@v1.5.0": true, "a.org/old@v1.0.0": true,
		"a.org/!dep@v1.1.0": false, "a.org/!dep@v1.0.0-rc": false, "a.org/!dep/v2@v2.0.0": false,
		"a.org/forked@v1.0.0": false, "a.org/local@v1.0.0": false, "a.org/old@v0.9.0": false, "cache/download": false,
	}
	for folder := range counts {
		machine["home/go/pkg/mod/"+folder+"/a.go"] = "a"
	}
	chosen, sources := choose(t, Subject{}, machine)
	require.Equal(t, "Go modules: these are not downloaded: a.org/absent@v1.0.0", reasons(chosen))
	for folder, want := range counts {
		require.Equal(t, want, names(sources, "$GOMODCACHE/"+folder+"/a.go") != "", folder)
	}
}

func TestOnlyTheLockedVersionOfACrateCounts(t *testing.T) {
	chosen, sources := choose(t, Subject{}, files{
		"home/.cargo/registry/src/index/a-1.0.0/lib.rs": "a", "home/.cargo/registry/src/index/a-1.1.0/lib.rs": "a",
		"checkout/Cargo.toml": "", "checkout/Cargo.lock": `package = [
			{name = "own", version = "0.1.0"},
			{name = "a", version = "1.0.0", source = "registry+index"},
			{name = "b", version = "2.0.0", source = "sparse+index"},
		]`,
	})
	require.Equal(t, "Rust crates: these are not downloaded: b-2.0.0", reasons(chosen))
	require.NotEmpty(t, names(sources, "a-1.0.0/lib.rs"))
	require.Empty(t, names(sources, "a-1.1.0/lib.rs"))
}

func TestAnActiveEnvironmentOutsideTheTreeIsFound(t *testing.T) {
	root := plant(t, files{"tree/a.py": "", "envs/a/lib/python3.12/site-packages/a.py": ""})
	found := find(t, root, "VIRTUAL_ENV="+root+"/envs/a")
	require.Equal(t, []string{"envs/a/lib/python3.12/site-packages"}, dirs(root, found))
}
