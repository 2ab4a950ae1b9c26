package intake

import (
	"cmp"
	"context"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/synod/synod/internal/agent/provider"
	"github.com/synod/synod/internal/config"
	"github.com/synod/synod/internal/fault"
	"github.com/synod/synod/internal/proc"
	"github.com/synod/synod/internal/run"
	"github.com/synod/synod/internal/run/frozen"
	"github.com/synod/synod/internal/store"
)

// Machine finds the providers' programs on this machine.
type Machine struct {
	Config     config.Config
	ConfigFile string
	// Shell is the environment that agents get.
	Shell proc.Environment
	// Root is the checkout against which a relative command is read. With none, such a command is refused.
	Root    string
	Trusted bool
	Probing provider.Probing
}

// Names lists the built-in providers, then the config's own, and then the presets that the config does not name.
func (m Machine) Names() []string {
	isVendor := func(name string) bool { return slices.Contains(provider.Vendors, name) }
	own := slices.DeleteFunc(slices.Sorted(maps.Keys(m.Config.Providers)), isVendor)
	presets := slices.DeleteFunc(slices.Clone(provider.Presets), func(name string) bool { return !m.barePreset(name) })
	return slices.Concat(provider.Vendors, own, presets)
}

// barePreset reports whether name is a preset for which no config has a table. A table without an adapter
// means the command protocol, as it did before there were presets.
func (m Machine) barePreset(name string) bool {
	_, configured := m.Config.Providers[name]
	_, withheld := m.Config.Withheld.Providers[name]
	return slices.Contains(provider.Presets, name) && !configured && !withheld
}

// Installed lists the providers whose programs are there.
func (m Machine) Installed() []string {
	return slices.DeleteFunc(m.Names(), func(name string) bool {
		_, err := m.program(name)
		return err != nil
	})
}

// AdapterName says how a provider is driven. A program of the user's that only shares its name with a vendor
// keeps the command protocol, since it may have been configured before synod supported that vendor.
func (m Machine) AdapterName(name string) string {
	own := m.Config.Providers[name]
	adapter, _ := provider.Lookup(name)
	line := strings.Join(own.Command, " ")
	mentions := func(word string) bool { return strings.Contains(line, word) }
	switch {
	case m.barePreset(name), own.Adapter == provider.ACP && line == "" && slices.Contains(provider.Presets, name):
		return name
	case own.Adapter != "":
		return own.Adapter
	case name == provider.Claude, name == provider.Codex:
		return name
	case !slices.Contains(provider.Vendors, name):
		return provider.Command
	case line == "", mentions(name), mentions(adapter.Capabilities().Program):
		return name
	default:
		return provider.Command
	}
}

// Capabilities are those of a provider's adapter. Resolve refuses one that has none.
func (m Machine) Capabilities(name string) provider.Capabilities {
	adapter, known := provider.Lookup(m.AdapterName(name))
	if !known {
		adapter, _ = provider.Lookup(provider.Command)
	}
	return adapter.Capabilities()
}

// Installation is a provider as it would be started.
func (m Machine) Installation(name string) (provider.Installation, error) {
	own := m.Config.Providers[name]
	command, err := m.program(name)
	return provider.Installation{
		Command: command, Shell: m.Shell.With(own.Environment(m.Shell)...),
		PreferKey: own.Auth.Value == config.AuthAPIKey, Inherit: own.Inherit && m.Trusted, Probing: m.Probing,
	}, err
}

// Resolve says how a provider is started here, and who pays.
func (m Machine) Resolve(ctx context.Context, name string) (run.Provider, provider.Setup, error) {
	own := m.Config.Providers[name]
	installed, err := m.Installation(name)
	if err != nil {
		return run.Provider{}, provider.Setup{}, err
	}
	adapter, known := provider.Lookup(m.AdapterName(name))
	if !known {
		builtIn := strings.Join(slices.Concat(provider.Vendors, provider.Presets), ", ")
		return run.Provider{}, provider.Setup{}, fault.Usage("providers.%s: there is no adapter %q", name, own.Adapter).
			Next("choose %s, %s or %s", builtIn, provider.ACP, provider.Command)
	}
	if err := m.checkACPKeys(name); err != nil {
		return run.Provider{}, provider.Setup{}, err
	}
	setup := adapter.Inspect(ctx, installed)
	return run.Provider{
		Adapter: m.AdapterName(name), Command: installed.Command, Args: slices.Concat(setup.Args, own.Args),
		Unset: setup.Unset, Inherit: installed.Inherit, MaxCalls: own.MaxCalls.Value,
		State: expandHome(m.Shell, own.State), Guarded: expandHome(m.Shell, own.Guarded), DirFlag: own.DirFlag,
	}, setup, nil
}

// checkACPKeys refuses the keys for an agent of the Agent Client Protocol where they would do nothing, or are wrong.
func (m Machine) checkACPKeys(name string) error {
	own, adapter := m.Config.Providers[name], m.AdapterName(name)
	paths := expandHome(m.Shell, slices.Concat(own.State, own.Guarded))
	speaksACP := adapter == provider.ACP || slices.Contains(provider.Presets, adapter)
	if !speaksACP && (len(paths) > 0 || own.DirFlag != "") {
		return fault.Usage("providers.%s: state, guarded and dir_flag mean nothing to the %s adapter", name, adapter).
			Next(`remove them, or set adapter = "acp"`)
	}
	for _, path := range paths {
		if !filepath.IsAbs(path) {
			return fault.Usage("providers.%s: %q is no absolute path", name, path).Next("begin it with / or ~/")
		}
	}
	return nil
}

// expandHome expands a leading ~/ in each path.
func expandHome(shell proc.Environment, paths []string) []string {
	expanded := slices.Clone(paths)
	for i, path := range paths {
		if strings.HasPrefix(path, "~/") {
			expanded[i] = filepath.Join(shell.Get("HOME"), path[1:])
		}
	}
	return expanded
}

// program is a provider's command with an absolute path, since it will start in another folder.
func (m Machine) program(name string) ([]string, error) {
	own, configured := m.Config.Providers[name]
	if !configured && !slices.Contains(provider.Vendors, name) && !m.barePreset(name) {
		if _, withheld := m.Config.Withheld.Providers[name]; withheld {
			return nil, untrusted("the provider " + name)
		}
		return nil, fault.Usage("unknown provider %q", name).
			Next("choose one of %s, or add [providers.%s] to %s", strings.Join(m.Names(), ", "), name, m.ConfigFile)
	}
	command := slices.Clone(own.Command)
	if len(command) == 0 {
		command = []string{cmp.Or(m.Capabilities(name).Program, name)}
	}
	path := command[0]
	switch {
	case filepath.IsAbs(path):
	case strings.HasPrefix(path, "~/"):
		path = filepath.Join(m.Shell.Get("HOME"), path[1:])
	case !strings.Contains(path, "/"):
		path, _ = m.Shell.LookPath(path)
	case m.Root == "":
		return nil, fault.Usage("under --ci, or on a pool, the provider %s may not be a file of the checkout, "+
			"which the change controls", name).
			Next("install it, and name it by an absolute path")
	default:
		path = filepath.Join(m.Root, path)
	}
	if !proc.Executable(path) {
		return nil, fault.Usage("the provider %s is not installed: there is no program %s", name, command[0]).
			Next("install it, correct its command under [providers.%s], or leave it out with --workers", name)
	}
	command[0] = path
	return command, nil
}

// HandOver stores the environment that a run's agents get, and what the config adds for each provider.
func HandOver(
	folder store.Folder, spec *frozen.Spec, shell proc.Environment, configured map[string]config.Provider,
) error {
	for name := range spec.Providers {
		if own := configured[name].Environment(shell); len(own) > 0 {
			if err := store.WriteJSON(folder.ProviderEnv(name), own); err != nil {
				return err
			}
		}
	}
	return store.WriteJSON(folder.Env(), shell)
}
