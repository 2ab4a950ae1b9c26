package toolchain

import (
	"context"
	"path/filepath"
	"slices"
)

const (
	pythonStandardName = "Python standard library"
	pythonPackagesName = "Python packages"
)

// pythonPaths prints the folder of the standard library, and then those of installed packages.
const pythonPaths = `import os, site
print(os.path.dirname(os.__file__), site.getusersitepackages(), *site.getsitepackages(), sep="\n")`

// PythonProject is where a project's virtual environments may be, and which Python it wants.
type PythonProject struct {
	Dirs []string `json:"dirs"`
	// Version is from .python-version.
	Version string `json:"version,omitempty"`
}

func inspectPython(checkout string, dirs []string) *PythonProject {
	if !slices.Contains(dirs, ".") {
		dirs = append(dirs, ".")
	}
	return &PythonProject{Dirs: dirs, Version: versionIn(string(readPlain(checkout, ".python-version")))}
}

func pythonStandard(dir string) Library {
	return library(pythonStandardName, dir, filepath.Base(dir), "os.py")
}

func pythonPackages(dir string) Library { return library(pythonPackagesName, dir, "site-packages", "") }

// pythonLibraries prefers the user's virtual environments to the interpreter on the PATH.
func (m Machine) pythonLibraries(ctx context.Context, p PythonProject) []Library {
	standard, packages := m.virtualEnvironments(p.Dirs)
	if active := m.Shell.Get("VIRTUAL_ENV"); len(packages) == 0 && filepath.IsAbs(active) && !within(m.Tree, active) {
		standard, packages = Machine{Tree: active}.virtualEnvironment(".")
	}
	if len(m.Usable(standard)) > 0 {
		return append(standard, packages...)
	}
	said := m.askPython(ctx, p.Version)
	if len(said) == 0 {
		return packages
	}
	if len(packages) == 0 {
		for _, dir := range said[1:] {
			packages = append(packages, pythonPackages(dir))
		}
	}
	return append([]Library{pythonStandard(said[0])}, packages...)
}

func (m Machine) virtualEnvironments(dirs []string) (standard, packages []Library) {
	for _, dir := range dirs {
		for _, name := range []string{".venv", "venv"} {
			ownStandard, ownPackages := m.virtualEnvironment(filepath.Join(dir, name))
			standard = append(standard, ownStandard...)
			packages = append(packages, ownPackages...)
		}
	}
	return standard, packages
}

// virtualEnvironment reads an environment's files, and never runs its interpreter, which the repository may supply.
func (m Machine) virtualEnvironment(dir string) (standard, packages []Library) {
	root := m.inTree(dir)
	if root == "" {
		return nil, nil
	}
	bin := setting(filepath.Join(root, "pyvenv.cfg"), "home")
	for _, name := range entriesOf(filepath.Join(root, "lib"), "python") {
		installed := m.inTree(dir, "lib", name, "site-packages")
		if installed == "" {
			continue
		}
		packages = append(packages, pythonPackages(installed))
		// The repository may have written the setting, so it counts only if it leads to a folder of Python's own name.
		base := followed(filepath.Join(filepath.Dir(bin), "lib", name))
		if filepath.Base(base) == name && !within(m.tree(), base) {
			standard = append(standard, pythonStandard(base))
		}
	}
	return standard, packages
}

// askPython passes -I and -S, with which Python runs no .pth file and imports nothing from the environment.
func (m Machine) askPython(ctx context.Context, wanted string) []string {
	args := []string{"-I", "-S", "-c", pythonPaths}
	if wanted != "" {
		if said := m.ask(ctx, []string{"PYENV_VERSION=" + wanted}, "python3", args...); said != nil {
			return said
		}
	}
	return m.ask(ctx, nil, "python3", args...)
}
