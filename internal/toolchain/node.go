package toolchain

import "path"

// nodeLibraries are the packages that the user has installed. Node's own library is built into its binary.
func (m Machine) nodeLibraries(dirs []string) []Library {
	var found []Library
	for _, dir := range dirs {
		name := path.Join(dir, "node_modules")
		if installed := m.inTree(name); installed != "" {
			found = append(found, library("Node packages", installed, name, ""))
		}
	}
	return found
}
