package proc

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"
	"golang.org/x/sys/unix"
)

// install makes a program named tool, which needs a file from its installation to print "works".
func (m *machine) install(prefix string) {
	m.write(filepath.Join(prefix, "bin/tool"), "#!/bin/sh\ncat \"$(dirname \"$(readlink -f \"$0\")\")/../lib/text\"")
	m.write(filepath.Join(prefix, "lib/text"), "works")
}

// runtimeFolder is below /run where the test may write there, and otherwise in /tmp. Bubblewrap empties both.
func (m *machine) runtimeFolder() string {
	for _, dir := range []string{os.Getenv("XDG_RUNTIME_DIR"), "/run/user", "/run/lock"} {
		if unix.Access(dir, unix.W_OK) == nil {
			return m.folderIn(dir)
		}
	}
	return m.folderIn("/tmp")
}

var layouts = map[string]func(m *machine){
	"fnm": func(m *machine) {
		m.install(m.inHome(".local/share/fnm/node-versions/v22/installation"))
		m.link(m.inHome(".local/share/fnm/aliases/default"), "../node-versions/v22/installation")
		shell := filepath.Join(m.runtimeFolder(), "fnm_multishells/123")
		m.link(shell, m.inHome(".local/share/fnm/aliases/default"))
		m.onPath(filepath.Join(shell, "bin"))
	},
	"nix": func(m *machine) {
		nix := m.folderIn("/var/tmp")
		m.install(filepath.Join(nix, "store/abc-tool"))
		m.link(filepath.Join(nix, "store/def-environment/bin/tool"), filepath.Join(nix, "store/abc-tool/bin/tool"))
		m.link(filepath.Join(nix, "var/profiles/profile-1-link"), filepath.Join(nix, "store/def-environment"))
		m.link(filepath.Join(nix, "var/profiles/profile"), "profile-1-link")
		m.link(m.inHome(".nix-profile"), filepath.Join(nix, "var/profiles/profile"))
		m.onPath(m.inHome(".nix-profile/bin"))
	},
	"snap": func(m *machine) {
		root := m.folderIn("/var/tmp")
		m.install(filepath.Join(root, "snap/tool/7"))
		m.write(filepath.Join(root, "snap/tool/7/meta/snap.yaml"), "name: tool\nconfinement: classic\n")
		m.link(filepath.Join(root, "snap/tool/current"), "7")
		m.write(filepath.Join(root, "usr/bin/snap"), "#!/bin/sh\necho cannot reach snapd; exit 1")
		m.link(filepath.Join(root, "snap/bin/tool"), filepath.Join(root, "usr/bin/snap"))
		m.onPath(filepath.Join(root, "snap/bin"))
	},
	"mise": func(m *machine) {
		m.install(m.inHome(".local/share/mise/installs/tool/1"))
		m.write(m.inHome(".config/mise/config.toml"), "[tools]\ntool = '1'\n")
		m.write(m.inHome(".local/bin/mise"), `#!/bin/sh
			version=$(grep '^tool' ~/.config/mise/config.toml | tr -dc 0-9)
			exec ~/.local/share/mise/installs/tool/$version/bin/tool`)
		m.link(m.inHome(".local/share/mise/shims/tool"), m.inHome(".local/bin/mise"))
		m.onPath(m.inHome(".local/share/mise/shims"))
	},
	"pipx": func(m *machine) {
		m.install(m.inHome(".local/share/pipx/venvs/tool"))
		m.link(m.inHome(".local/bin/tool"), m.inHome(".local/share/pipx/venvs/tool/bin/tool"))
		m.onPath(m.inHome(".local/bin"))
	},
	"beside a loop of links": func(m *machine) {
		m.install(m.inHome("tools"))
		m.link(m.inHome("tools/bin/loop"), "loop")
		m.onPath(m.inHome("tools/bin/loop"))
		m.onPath(m.inHome("tools/bin"))
	},
}

func TestProgramsRunWhereverTheyLive(t *testing.T) {
	if testing.Short() {
		t.Skip("starts a sandbox for each case")
	}
	t.Parallel()
	for name, build := range layouts {
		t.Run(name, func(t *testing.T) {
			inEachSandbox(t, func(m *machine) {
				build(m)
				require.Equal(m, "works", m.output(m.tight("tool")))
				require.Equal(m, "works", m.output(m.loose("tool")))
			})
		})
	}
}
