package proc

import (
	"cmp"
	"errors"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"

	"github.com/synod/synod/internal/store"
)

// sharedTools are the parts of a home that hold toolchains and downloaded packages, and no logins.
var sharedTools = []string{
	"sdk", ".cargo/bin", ".cargo/registry", ".cargo/git", ".rustup", ".nvm/versions", ".pyenv", ".rbenv",
	".volta/tools", ".tool-versions", ".asdf/bin", ".asdf/lib", ".asdf/plugins", ".asdf/installs", ".asdf/shims",
	".local/lib", ".local/share/mise/installs", ".local/share/mise/plugins", ".local/share/mise/shims",
	".local/share/uv/python", ".local/share/pnpm/global", ".local/share/pnpm/.tools",
	".yarn/berry/cache", ".m2/repository", ".m2/wrapper", ".gradle/jdks",
}

// movedDirs lists the variables that move a part of the home elsewhere. The more specific come first.
var movedDirs = []struct{ dir, variable string }{
	{".cargo", "CARGO_HOME"}, {".rustup", "RUSTUP_HOME"}, {".nvm", "NVM_DIR"}, {".volta", "VOLTA_HOME"},
	{".asdf", "ASDF_DATA_DIR"}, {".gradle", "GRADLE_USER_HOME"}, {".yarn/berry", "YARN_GLOBAL_FOLDER"},
	{".local/share/mise", "MISE_DATA_DIR"}, {".local/share/pnpm", "PNPM_HOME"}, {".config/mise", "MISE_CONFIG_DIR"},
	{".local/share/uv/python", "UV_PYTHON_INSTALL_DIR"}, {".cache/node/corepack", "COREPACK_HOME"},
	{".local/share", "XDG_DATA_HOME"}, {".cache", "XDG_CACHE_HOME"}, {".config", "XDG_CONFIG_HOME"},
}

// PrivateHome is the HOME of a tight job. Each command gets a new one, so none can leave settings for the next.
type PrivateHome struct {
	// Links lead to what the job may read of the user's home, and Files hold settings. Both are by their path in it.
	Links map[string]string `json:"links,omitempty"`
	Files map[string]string `json:"files,omitempty"`
}

func privateHome(shell Environment) PrivateHome {
	h := PrivateHome{Links: map[string]string{}, Files: map[string]string{
		".gitconfig":                    "[user]\n\tname = synod\n\temail = synod@localhost\n",
		".config/go/telemetry/mode":     "off\n",
		".m2/settings.xml":              "<settings><offline>true</offline></settings>\n",
		".gradle/init.d/offline.gradle": "startParameter.offline = true\n",
		// The other tables of these files may hold tokens.
		".config/mise/config.toml": tomlTable(shell.ofHome(".config/mise/config.toml"), "tools"),
		".cargo/config.toml":       tomlTable(shell.ofHome(".cargo/config.toml"), "source"),
	}}
	for _, name := range sharedTools {
		path := shell.ofHome(name)
		if store.Exists(path) {
			h.Links[name] = path
		}
	}
	// Gradle's wrapper takes a lock beside each distribution, so the folders above those must be the job's own.
	const distributions = ".gradle/wrapper/dists"
	dir := shell.ofHome(distributions)
	entries, _ := filepath.Glob(filepath.Join(dir, "*", "*", "*")) // the pattern is valid
	for _, entry := range entries {
		if dir != "" && filepath.Ext(entry) != ".lck" {
			h.Links[distributions+strings.TrimPrefix(entry, dir)] = entry
		}
	}
	return h
}

func (h PrivateHome) targets() []string { return slices.Sorted(maps.Values(h.Links)) }

func (h PrivateHome) create(dir string) error {
	errs := []error{os.Mkdir(dir, store.DirMode)}
	place := func(name string) string {
		path := filepath.Join(dir, name)
		errs = append(errs, os.MkdirAll(filepath.Dir(path), store.DirMode))
		return path
	}
	for name, content := range h.Files {
		err := os.WriteFile(place(name), []byte(content), store.FileMode)
		errs = append(errs, err)
	}
	for name, target := range h.Links {
		err := os.Symlink(target, place(name))
		errs = append(errs, err)
	}
	return errors.Join(errs...)
}

// ofHome is where the user has what by default lies at that path in the home. It is empty if there is no such place.
func (e Environment) ofHome(name string) string {
	for _, moved := range movedDirs {
		if !inside(moved.dir, name) {
			continue
		}
		if dir := e.Get(moved.variable); filepath.IsAbs(dir) {
			return filepath.Join(dir, strings.TrimPrefix(name, moved.dir))
		}
	}
	if paths := e.inHome(name); len(paths) > 0 {
		return paths[0]
	}
	return ""
}

// addressWithLogin matches a URL that has a user or a query.
var addressWithLogin = regexp.MustCompile(`://[^\s'"]*[@?]`)

// tomlTable copies one table out of a TOML file. It is empty if the table is missing, or has an address with a login.
func tomlTable(file, name string) string {
	content, _ := os.ReadFile(file) // most users have no such file
	var tables map[string]any
	if toml.Unmarshal(content, &tables) != nil || tables[name] == nil {
		return ""
	}
	kept, err := toml.Marshal(map[string]any{name: tables[name]})
	if err != nil || addressWithLogin.Match(kept) {
		return ""
	}
	return string(kept)
}

// goSetting is a variable, or else what `go env -w` has stored for it.
func (e Environment) goSetting(name string) string {
	if value := e.Get(name); value != "" {
		return value
	}
	files := append(e.paths("GOENV"), e.ofHome(".config/go/env"), e.ofHome("Library/Application Support/go/env"))
	for _, file := range files {
		if content, err := os.ReadFile(file); err == nil {
			return Environment(strings.Split(string(content), "\n")).Get(name)
		}
	}
	return ""
}

// goPath is the first entry of GOPATH, where Go keeps what it downloads.
func (e Environment) goPath() string {
	first, _, _ := strings.Cut(e.goSetting("GOPATH"), string(os.PathListSeparator))
	return cmp.Or(first, e.ofHome("go"))
}

func (e Environment) goModules() string {
	return cmp.Or(e.goSetting("GOMODCACHE"), filepath.Join(e.goPath(), "pkg", "mod"))
}
