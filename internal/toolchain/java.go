package toolchain

import "path/filepath"

// javaLibraries finds a JDK's source where its src.zip has been unpacked. File tools cannot read archives.
func (m Machine) javaLibraries() []Library {
	home := m.Shell.Get("JAVA_HOME")
	if compiler, installed := m.Shell.LookPath("javac"); installed && home == "" {
		home = filepath.Dir(filepath.Dir(followed(compiler)))
	}
	var found []Library
	for _, dir := range []string{"lib/src", "src"} {
		standard := library("Java standard library", filepath.Join(home, dir), "$JAVA_HOME/"+dir, "java.base")
		standard.Layout = Grouped
		found = append(found, standard)
	}
	return found
}
