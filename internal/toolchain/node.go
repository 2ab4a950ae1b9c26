package toolchain

import (
	"encoding/json"
	"maps"
	"path"
	"path/filepath"
	"regexp"
)

const nodePackages = "Node packages"

var nodeKind = packageKind{
	name: nodePackages,
	manifests: []string{
		"package.json", "package-lock.json", "npm-shrinkwrap.json", "pnpm-lock.yaml", "pnpm-workspace.yaml", "yarn.lock",
		"bun.lock", "bun.lockb",
	},
	folders: func(tree Machine, p Project) []Library { return tree.nodeLibraries(p.NodeDirs) },
	compare: compareNode,
}

// exactVersion matches a version that is no range.
var exactVersion = regexp.MustCompile(`^\d+\.\d+\.\d+$`)

// nodeManifest is a package.json, or an entry of a package-lock.json.
type nodeManifest struct {
	Version         string            `json:"version"`
	Dependencies    map[string]string `json:"dependencies"`
	DevDependencies map[string]string `json:"devDependencies"`
}

// nodeLibraries are the packages that are installed in the tree. Node's own library is built into its binary.
func (m Machine) nodeLibraries(dirs []string) []Library {
	var found []Library
	for _, dir := range dirs {
		name := path.Join(dir, "node_modules")
		if installed := m.inTree(name); installed != "" {
			found = append(found, library(nodePackages, installed, name, ""))
		}
	}
	return found
}

// compareNode goes through the direct dependencies. It knows a version from npm's lockfile, or from an exact pin.
func compareNode(s Subject, p Project, folders []Library) (different, absent []string) {
	if exists(filepath.Join(s.Checkout, ".pnp.cjs")) { // Yarn loads the packages from archives
		return nil, nil
	}
	var lock struct {
		Packages map[string]nodeManifest `json:"packages"`
	}
	_ = json.Unmarshal(readPlain(s.Checkout, "package-lock.json"), &lock) // a file that is broken pins nothing
	for _, dir := range p.NodeDirs {
		manifest := readNodeManifest(s.Checkout, dir)
		declared := map[string]string{}
		maps.Copy(declared, manifest.DevDependencies)
		maps.Copy(declared, manifest.Dependencies)
		for name, wanted := range declared {
			place, installed := resolveNode(folders, dir, name)
			if locked := lock.Packages[place].Version; locked != "" {
				wanted = locked
			}
			switch {
			case place == "" && s.concerns(dir):
				absent = append(absent, name)
			case place != "" && exactVersion.MatchString(wanted) && installed != wanted:
				different = append(different, name)
			}
		}
	}
	return different, absent
}

// resolveNode looks for a package as Node does, from dir upwards, and returns its path in the project and its version.
func resolveNode(folders []Library, dir, name string) (place, version string) {
	for ; filepath.IsLocal(name); dir = path.Dir(dir) {
		for _, l := range folders {
			if l.Label == path.Join(dir, "node_modules") && isDir(filepath.Join(l.Dir, name)) {
				return path.Join(l.Label, name), readNodeManifest(l.Dir, name).Version
			}
		}
		if dir == "." {
			break
		}
	}
	return "", ""
}

func readNodeManifest(root, dir string) nodeManifest {
	var manifest nodeManifest
	_ = json.Unmarshal(readPlain(root, dir, "package.json"), &manifest) // a file that is broken declares nothing
	return manifest
}
