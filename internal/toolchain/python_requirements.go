package toolchain

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"
)

var pythonKind = packageKind{
	name: pythonPackagesName,
	manifests: []string{
		"pyproject.toml", "setup.py", "setup.cfg", "*requirements*.txt", "requirements/*.txt", "constraints*.txt",
		"uv.lock", "poetry.lock", "pdm.lock", "Pipfile", "Pipfile.lock",
	},
	folders: func(tree Machine, p Project) []Library {
		_, packages := tree.virtualEnvironments(p.Python.Dirs)
		return packages
	},
	compare: comparePython,
}

var (
	// pythonRequirement matches a package's name and its exact version, if it has one. An option or a path is none.
	pythonRequirement = regexp.MustCompile(
		`^([A-Za-z0-9][\w.-]*)\s*(?:\[[^\]]*\])?\s*(?:\(?==\s*([\d.]+)(?:[\s,;)]|$)|[\s<>=!~;@(]|$)`)
	pythonSeparators = regexp.MustCompile(`[-_.]+`)
	trailingZeros    = regexp.MustCompile(`(\.0)+$`)
)

// comparePython goes by the names of the folders in which installers record each package.
func comparePython(s Subject, p Project, folders []Library) (different, absent []string) {
	installed := installedInPython(folders)
	pins := map[string][]string{} // a lockfile has several versions of a package if they depend on Python's
	for _, dir := range p.Python.Dirs {
		for _, line := range declaredInPython(s.Checkout, dir) {
			match := pythonRequirement.FindStringSubmatch(strings.TrimSpace(line))
			if match == nil || strings.Contains(line, ";") { // what follows that may rule this machine out
				continue
			}
			name := pythonName(match[1])
			if installed[name] == nil && s.concerns(dir) {
				absent = append(absent, name)
			}
			if match[2] != "" {
				pins[name] = append(pins[name], pythonVersion(match[2]))
			}
		}
		for _, locked := range slices.Concat(lockedIn(s.Checkout, dir, "uv.lock"), lockedIn(s.Checkout, dir, "poetry.lock")) {
			if locked.Version != "" {
				name := pythonName(locked.Name)
				pins[name] = append(pins[name], pythonVersion(locked.Version))
			}
		}
	}
	for name, versions := range installed {
		unpinned := func(version string) bool { return version != "" && !slices.Contains(pins[name], version) }
		if pins[name] != nil && slices.ContainsFunc(versions, unpinned) {
			different = append(different, name)
		}
	}
	return different, absent
}

// installedInPython has the versions of each installed package.
func installedInPython(folders []Library) map[string][]string {
	installed := map[string][]string{}
	for _, l := range folders {
		for _, entry := range entriesOf(l.Dir, "") {
			ending := path.Ext(entry)
			if ending != ".dist-info" && ending != ".egg-info" {
				continue
			}
			name, rest, _ := strings.Cut(strings.TrimSuffix(entry, ending), "-")
			version, _, _ := strings.Cut(rest, "-")
			installed[pythonName(name)] = append(installed[pythonName(name)], pythonVersion(version))
		}
	}
	return installed
}

// declaredInPython lists the requirements of a project's folder, as lines of a requirements.txt.
func declaredInPython(checkout, dir string) []string {
	var file struct {
		Project struct {
			Dependencies []string `toml:"dependencies"`
		} `toml:"project"`
		Tool struct {
			Poetry struct {
				Dependencies map[string]any `toml:"dependencies"`
			} `toml:"poetry"`
		} `toml:"tool"`
	}
	_ = toml.Unmarshal(readPlain(checkout, dir, "pyproject.toml"), &file) // a file that is broken declares nothing
	lines := strings.Split(string(readPlain(checkout, dir, "requirements.txt")), "\n")
	for name, constraint := range file.Tool.Poetry.Dependencies {
		if _, unconditional := constraint.(string); unconditional && name != "python" {
			lines = append(lines, name)
		}
	}
	return append(lines, file.Project.Dependencies...)
}

func pythonName(name string) string {
	return pythonSeparators.ReplaceAllString(strings.ToLower(name), "-")
}

// pythonVersion drops what == ignores: a local label such as +cpu, and zeros at the end.
func pythonVersion(version string) string {
	public, _, _ := strings.Cut(version, "+")
	return trailingZeros.ReplaceAllString(public, "")
}
