package toolchain

import (
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/synod/synod/internal/proc"
	"github.com/synod/synod/internal/testkit"
)

// plant makes files in a new folder. Content that starts with "-> " makes a link, and {} stands for the folder.
func plant(t *testing.T, files map[string]string) string {
	t.Helper()
	root := followed(t.TempDir())
	for name, content := range files {
		file := filepath.Join(root, name)
		content = strings.ReplaceAll(content, "{}", root)
		require.NoError(t, os.MkdirAll(filepath.Dir(file), 0o700))
		if target, isLink := strings.CutPrefix(content, "-> "); isLink {
			require.NoError(t, os.Symlink(target, file))
		} else {
			require.NoError(t, os.WriteFile(file, []byte(content), 0o700))
		}
	}
	return root
}

func find(t *testing.T, root string, variables ...string) []Library {
	t.Helper()
	shell := proc.Environment{"HOME=" + root + "/home", "PATH=" + root + "/bin"}.With(variables...)
	m := Machine{Shell: shell, Tree: root + "/tree"}
	return m.Usable(m.Candidates(t.Context(), Inspect(m.Tree)))
}

func dirs(root string, libraries []Library) []string {
	var names []string
	for _, l := range libraries {
		names = append(names, strings.TrimPrefix(l.Dir, root+"/"))
	}
	return names
}

// fakeGo answers only if it is told not to switch toolchains, and is started outside the project.
const fakeGo = `#!/bin/sh
test "$GOTOOLCHAIN $GOPROXY $PWD" = "local off /" || exit 1
printf '%s\n' {}/go "${GOMODCACHE:-{}/home/go/pkg/mod}" go1.22.3 {}/home/env
`

func TestGoToolchainIsChosenAsGoWould(t *testing.T) {
	downloaded := fmt.Sprintf("home/go/pkg/mod/golang.org/toolchain@v0.0.1-go1.23.0.%s-%s/src", runtime.GOOS, runtime.GOARCH)
	for _, test := range []struct{ manifest, variable, settings, want string }{
		{manifest: "go 1.21", want: "go/src"},
		{manifest: "go 1.23", want: downloaded},
		{manifest: "go 1.21\ntoolchain go1.23.0", want: downloaded},
		{manifest: "go 1.23", variable: "local", want: "go/src"},
		{manifest: "go 1.23", settings: "GOTOOLCHAIN=local", want: "go/src"},
		{manifest: "go 1.21", variable: "go1.23.0", want: downloaded},
		{manifest: "go 1.99.0", want: "go/src"},
		{manifest: "toolchain go1.23.0-/../../..", want: "go/src"},
	} {
		root := plant(t, map[string]string{
			"bin/go": fakeGo, "go/go.env": "GOTOOLCHAIN=auto", "go/src/runtime/a.go": "", downloaded + "/runtime/a.go": "",
			"home/go/pkg/mod/cache/download/a": "", "home/env": test.settings, "tree/go.mod": test.manifest,
		})
		found := find(t, root, "GOTOOLCHAIN="+test.variable)
		require.Equal(t, []string{test.want, "home/go/pkg/mod"}, dirs(root, found), "%+v", test)
	}
}

func TestEachLanguage(t *testing.T) {
	root := plant(t, map[string]string{
		"tree/api/pyproject.toml": "", "tree/api/.venv/pyvenv.cfg": "home = {}/python/bin",
		"tree/api/.venv/lib/python3.12/site-packages/a.py": "", "python/lib/python3.12/os.py": "",
		"tree/Cargo.toml": "", "tree/rust-toolchain.toml": "[toolchain]\nchannel = 'nightly'",
		"home/.rustup/toolchains/nightly-2020-01-01-x86/lib/rustlib/src/rust/library/core/a.rs": "",
		"home/.rustup/toolchains/nightly-x86/lib/rustlib/src/rust/library/core/a.rs":            "",
		"home/.cargo/registry/src/index/a.rs":                                                   "", "home/.cargo/credentials.toml": "dummy",
		"tree/pom.xml": "", "jdk/bin/javac": "", "bin/javac": "-> ../jdk/bin/javac", "jdk/lib/src/java.base/A.java": "",
		"tree/web/package.json": "", "tree/web/node_modules/a/index.js": "",
	})
	require.Equal(t, []string{
		"python/lib/python3.12", "tree/api/.venv/lib/python3.12/site-packages",
		"home/.rustup/toolchains/nightly-x86/lib/rustlib/src/rust/library", "home/.cargo/registry/src",
		"jdk/lib/src", "tree/web/node_modules",
	}, dirs(root, find(t, root)))
}

func TestMissingToolchainsLeaveNoLibraries(t *testing.T) {
	root := plant(t, map[string]string{"tree/a.go": "", "tree/a.py": "", "tree/a.rs": "", "tree/A.java": ""})
	require.Empty(t, find(t, root))
	require.Zero(t, Inspect(root+"/gone"))
}

func TestARepositoryCanNeitherRunAProgramNorOpenAFolder(t *testing.T) {
	const program = "#!/bin/sh\n: > {}/ran"
	root := plant(t, map[string]string{
		"home/notes/os.py": "", "tree/a.go": "", "tree/a.py": "", "tree/package.json": "",
		"tree/tools/go": program, "bin/go": "-> ../tree/tools/go", "tree/.venv/bin/python3": program,
		"tree/node_modules":                            "-> ../home/notes",
		"tree/venv/lib/python3.12/site-packages":       "-> {}/home/notes",
		"tree/.venv/pyvenv.cfg":                        "home = {}/tree/fake/bin",
		"tree/fake/lib/python3.12":                     "-> {}/home/notes",
		"tree/.venv/lib/python3.12/site-packages/a.py": "",
	})
	require.Equal(t, []string{"tree/.venv/lib/python3.12/site-packages"}, dirs(root, find(t, root)))
	require.NoFileExists(t, root+"/ran")
}

func TestBroadAndPrivateFoldersAreNoLibraries(t *testing.T) {
	root := plant(t, map[string]string{
		"home/.ssh/keys/a": "", "home/.cargo/bin/a": "", "home/.config/a": "", "tree/a": "", "other/.netrc": "",
		"link": "-> home", "fine/a": "",
	})
	m := Machine{Shell: proc.Environment{"HOME=" + root + "/home"}, Tree: root + "/tree"}
	candidates := []Library{library("", "/", "", ""), library("", ".", "", ""), library("", root+"/fine", "", "absent")}
	for _, dir := range []string{"", "home", "link", "home/.ssh/keys", "home/.cargo", "home/.config", "tree", "other"} {
		candidates = append(candidates, library("", filepath.Join(root, dir), "", ""))
	}
	require.Empty(t, m.Usable(candidates))
	require.Len(t, m.Usable([]Library{library("", root+"/fine", "", "a")}), 1)
}

func noSuspect(string) bool { return false }

func names(s Sources, cited string) string {
	var found []string
	for name := range s.Lookup(cited) {
		found = append(found, name)
	}
	return strings.Join(found, " ")
}

func TestLookup(t *testing.T) {
	root := plant(t, map[string]string{
		"bin/go": fakeGo, "go/src": "-> ../share/src", "share/src/runtime/a.go": "", "share/src/net/http/server.go": "a",
		"share/secret": "a", "share/src/out.go": "-> ../secret", "share/src/up": "-> ..",
		"home/go/pkg/mod/cache/download/a": "", "home/go/pkg/mod/example.com/!big/m@v1.2.0/p/a.go": "a",
		"home/.cargo/registry/src/index/serde-1.0.0/src/lib.rs": "a", "tree/Cargo.toml": "", "tree/package.json": "",
		"tree/node_modules/.pnpm/a@1/index.js": "a", "tree/node_modules/a": "-> .pnpm/a@1",
		"tree/go.mod": "module m\nrequire example.com/Big/m v1.2.0",
	})
	sources := Sources{Libraries: find(t, root), Suspect: noSuspect}
	for want, spellings := range map[string][]string{
		"$GOROOT/src/net/http/server.go": {
			root + "/go/src/net/http/server.go", root + "/share/src/net/../net/http/server.go", "net/http/server.go",
			"$GOROOT/src/net/http/server.go", "${GOROOT}/src/net/http/server.go", "GOROOT/src/net/http/server.go",
			"$(go env GOROOT)/src/net/http/server.go", "src/net/http/server.go", " ./net/http/server.go",
		},
		"$GOMODCACHE/example.com/!big/m@v1.2.0/p/a.go": {
			"example.com/Big/m@v1.2.0/p/a.go", "example.com/Big/m/p/a.go", "$GOMODCACHE/example.com/!big/m@v1.2.0/p/a.go",
			"~/go/pkg/mod/example.com/!big/m@v1.2.0/p/a.go", "${GOMODCACHE}/example.com/Big/m@v1.2.0/p/a.go",
		},
		"$CARGO_HOME/registry/src/index/serde-1.0.0/src/lib.rs": {
			"serde-1.0.0/src/lib.rs", "$CARGO_HOME/registry/src/index/serde-1.0.0/src/lib.rs",
		},
		"node_modules/.pnpm/a@1/index.js": {"node_modules/a/index.js", root + "/tree/node_modules/a/index.js"},
		"": {
			"", ".", "/", "net/http", "../secret", "$GOROOT/src/../secret", root + "/go/src/../secret", "out.go", "up/secret",
			root + "/share/src/out.go", root + "/share/secret", "example.com/Big/m@v1.3.0/p/a.go", "/net/http/server.go",
		},
	} {
		for _, cited := range spellings {
			require.Equal(t, want, names(sources, cited), cited)
		}
	}

	sources.Suspect = func(file string) bool { return strings.HasPrefix(file, root+"/home/") }
	require.Empty(t, names(sources, "example.com/Big/m/p/a.go"), "the agent could have written it")
	require.NotEmpty(t, names(sources, "net/http/server.go"))
}

func TestRealToolchains(t *testing.T) {
	for _, test := range []struct{ program, file, cited, want string }{
		{"go", "a.go", "net/http/server.go", `^\$GOROOT/src/net/http/server.go$`},
		{"python3", "a.py", "json/decoder.py", `^python3\.\d+/json/decoder.py$`},
	} {
		t.Run(test.program, func(t *testing.T) {
			testkit.Program(t, test.program)
			m := Machine{Shell: os.Environ(), Tree: plant(t, map[string]string{test.file: ""})}
			found := m.Usable(m.Candidates(t.Context(), Inspect(m.Tree)))
			require.Regexp(t, test.want, names(Sources{Libraries: found, Suspect: noSuspect}, test.cited))
		})
	}
}
