package proc

import (
	"cmp"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"

	"github.com/synod/synod/internal/store"
)

// packageManager says where a tool writes outside the project. That never includes its programs, settings or logins.
type packageManager struct {
	program string
	// file shows that a project uses the tool, which then may not be on the PATH.
	file   string
	caches func(Environment) []string
}

var packageManagers = []packageManager{
	{"sh", "", func(e Environment) []string { // for linters, compilers' wrappers and all other tools
		return append(e.inHome(".cache"), e.ofHome(".cache"), e.inCache(""))
	}},
	{"go", "go.mod", func(e Environment) []string {
		return []string{e.goBuildCache(), e.goModules(), filepath.Join(e.goPath(), "pkg"), e.goSetting("GOTMPDIR")}
	}},
	{"cargo", "Cargo.toml", func(e Environment) []string {
		return append(e.paths("CARGO_TARGET_DIR"), e.ofHome(".cargo/registry"), e.ofHome(".cargo/git"))
	}},
	{"npm", "package.json", func(e Environment) []string {
		moved := e.paths("npm_config_cache", "NPM_CONFIG_CACHE")
		return append(moved, e.ofHome(".npm"), e.ofHome(".cache/node/corepack"))
	}},
	{"pnpm", "pnpm-lock.yaml", pnpmCaches},
	{"yarn", "yarn.lock", func(e Environment) []string {
		dirs := append(e.paths("YARN_CACHE_FOLDER"), e.inCache("yarn"), e.ofHome(".yarn/berry"))
		return append(dirs, below(e.paths("XDG_DATA_HOME"), "yarn/berry")...)
	}},
	{"bun", "bun.lock", func(e Environment) []string {
		homes := slices.Concat(e.paths("BUN_INSTALL"), below(e.paths("XDG_CACHE_HOME"), ".bun"), e.inHome(".bun"))
		return append(e.paths("BUN_INSTALL_CACHE_DIR"), below(homes, "install/cache")...)
	}},
	{"uv", "uv.lock", func(e Environment) []string { return append(e.paths("UV_CACHE_DIR"), e.ofHome(".cache/uv")) }},
	{"poetry", "poetry.lock", func(e Environment) []string {
		return append(e.paths("POETRY_CACHE_DIR"), e.inCache("pypoetry"))
	}},
	{"pip", "requirements.txt", func(e Environment) []string {
		return append(e.paths("PIP_CACHE_DIR"), e.inCache("pip"))
	}},
	{"gradle", "gradlew", func(e Environment) []string {
		home := []string{e.ofHome(".gradle")}
		return below(home, "caches", "wrapper", "native", "jdks", "notifications", "workers", ".tmp")
	}},
	{"mvn", "pom.xml", mavenCaches},
}

// Caches lists the package managers' folders. It makes those of the managers that are installed or that the project
// uses, since a sandboxed job cannot write to the folders above them.
func Caches(shell Environment, project string) []string {
	var caches []string
	private := shell.privacy()
	for _, manager := range packageManagers {
		_, installed := shell.LookPath(manager.program)
		used := manager.file != "" && store.Exists(filepath.Join(project, manager.file))
		for _, dir := range manager.caches(shell) {
			if !filepath.IsAbs(dir) || !private.allows(dir) {
				continue
			}
			if installed || used {
				_ = os.MkdirAll(dir, store.DirMode) // a cache that cannot be made is done without
			}
			if store.Exists(dir) && !insideAny(existing(caches...), resolved(dir)) {
				caches = append(caches, dir)
			}
		}
	}
	return caches
}

// launchers download a program and start it, with the package manager whose folders they use.
var launchers = map[string]string{"npx": "npm", "pnpx": "pnpm", "bunx": "bun", "uvx": "uv"}

// downloads lists the folders from which packages are installed, except those of the manager that starts program.
func downloads(shell Environment, program string) []string {
	name := filepath.Base(program)
	kept := []string{shell.goBuildCache(), shell.goSetting("GOTMPDIR"), shell.Get("CARGO_TARGET_DIR")}
	dirs := cargoLocks(shell)
	for _, manager := range packageManagers {
		if manager.file == "" || manager.program == name || manager.program == launchers[name] {
			kept = append(kept, manager.caches(shell)...)
		} else {
			dirs = append(dirs, manager.caches(shell)...)
		}
	}
	return slices.DeleteFunc(dirs, func(dir string) bool { return slices.Contains(kept, dir) })
}

func (e Environment) goBuildCache() string {
	return cmp.Or(e.goSetting("GOCACHE"), e.inCache("go-build"))
}

var mavenRepository = regexp.MustCompile(`-Dmaven\.repo\.local=["']?([^\s"']+)`)

func mavenCaches(e Environment) []string {
	dirs := append(e.inHome(".m2/repository", ".m2/wrapper"), below(e.paths("MAVEN_USER_HOME"), "wrapper")...)
	for _, match := range mavenRepository.FindAllStringSubmatch(e.Get("MAVEN_OPTS")+" "+e.Get("MAVEN_ARGS"), -1) {
		dirs = append(dirs, match[1])
	}
	return dirs
}

var pnpmStoreVariables = []string{
	"npm_config_store_dir", "NPM_CONFIG_STORE_DIR", "pnpm_config_store_dir", "PNPM_CONFIG_STORE_DIR",
}

func pnpmCaches(e Environment) []string {
	dirs := e.paths("npm_config_cache_dir", "NPM_CONFIG_CACHE_DIR", "pnpm_config_cache_dir", "PNPM_CONFIG_CACHE_DIR")
	dirs = append(dirs, e.paths(pnpmStoreVariables...)...)
	dirs = append(dirs, e.inCache("pnpm"), e.ofHome(".local/share/pnpm/store"))
	if runtime.GOOS == "darwin" {
		dirs = append(dirs, e.inHome("Library/pnpm/store")...)
	}
	return dirs
}

// cargoLocks keep two builds from unpacking the same crate at once. Cargo goes on without a lock that it cannot write.
func cargoLocks(e Environment) []string {
	return []string{e.ofHome(".cargo/.package-cache"), e.ofHome(".cargo/.package-cache-mutate")}
}

// inCache is a tool's folder in the system's place for caches.
func (e Environment) inCache(name string) string {
	if runtime.GOOS == "darwin" {
		return e.ofHome("Library/Caches/" + name)
	}
	return e.ofHome(".cache/" + name)
}

func below(dirs []string, names ...string) []string {
	var paths []string
	for _, dir := range dirs {
		for _, name := range names {
			paths = append(paths, filepath.Join(dir, name))
		}
	}
	return paths
}
