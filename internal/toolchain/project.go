package toolchain

import (
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"
)

const (
	// maxDepth is how many folders deep the parts of a monorepo are looked for.
	maxDepth = 3
	// maxDirs bounds the folders of one language in which installed dependencies are looked for.
	maxDirs = 32
	// maxFileSize bounds a manifest or source file that is read.
	maxFileSize = 8 << 20
)

var (
	// foreignDirs hold code that is not the project's own.
	foreignDirs = []string{"node_modules", "vendor", "testdata", "target", "venv"}
	// versionName is a toolchain's name that cannot be a path or an option.
	versionName = regexp.MustCompile(`^[A-Za-z0-9][A-Za-z0-9._-]*$`)
)

// Project is what a checkout says of its languages. A language that it does not use is nil.
type Project struct {
	Go     *GoProject     `json:"go,omitempty"`
	Python *PythonProject `json:"python,omitempty"`
	Rust   *RustProject   `json:"rust,omitempty"`
	Java   bool           `json:"java,omitempty"`
	// NodeDirs are the folders that have a package.json.
	NodeDirs []string `json:"nodeDirs,omitempty"`
}

// Inspect reads the files in the upper folders of a checkout.
func Inspect(checkout string) Project {
	var p Project
	files := upperFiles(checkout)
	has := func(endings ...string) bool {
		return slices.ContainsFunc(files, func(file string) bool {
			return slices.Contains(endings, path.Base(file)) || slices.Contains(endings, path.Ext(file))
		})
	}
	if has("go.mod", ".go") {
		p.Go = inspectGo(checkout, dirsWith(files, "go.mod"))
	}
	if has("pyproject.toml", "requirements.txt", ".py") {
		p.Python = inspectPython(checkout, dirsWith(files, "pyproject.toml", "requirements.txt", "setup.py"))
	}
	if has("Cargo.toml", ".rs") {
		p.Rust = inspectRust(checkout)
	}
	p.Java = has("pom.xml", "build.gradle", "build.gradle.kts", ".java")
	p.NodeDirs = dirsWith(files, "package.json")
	return p
}

// upperFiles lists the files down to maxDepth, the shallow ones first.
func upperFiles(checkout string) []string {
	var files []string
	_ = fs.WalkDir(os.DirFS(checkout), ".", func(name string, entry fs.DirEntry, _ error) error {
		switch {
		case name == ".":
		case !entry.IsDir():
			files = append(files, name)
		case depth(name) >= maxDepth, strings.HasPrefix(entry.Name(), "."), slices.Contains(foreignDirs, entry.Name()):
			return fs.SkipDir
		}
		return nil // a folder that cannot be listed says nothing of the project
	})
	slices.SortStableFunc(files, func(a, b string) int { return depth(a) - depth(b) })
	return files
}

func depth(name string) int { return strings.Count(name, "/") }

func dirsWith(files []string, names ...string) []string {
	var dirs []string
	for _, file := range files {
		if slices.Contains(names, path.Base(file)) && !slices.Contains(dirs, path.Dir(file)) {
			dirs = append(dirs, path.Dir(file))
		}
	}
	return dirs[:min(len(dirs), maxDirs)]
}

// readPlain reads a regular file of a sane size. Anything else, such as a link or a pipe, reads as nil.
func readPlain(names ...string) []byte {
	file := filepath.Join(names...)
	info, err := os.Lstat(file)
	if err != nil || !info.Mode().IsRegular() || info.Size() > maxFileSize {
		return nil
	}
	data, _ := os.ReadFile(file)
	return data
}

// lockedPackage is an entry of a lockfile of Cargo, uv or Poetry.
type lockedPackage struct {
	Name    string `toml:"name"`
	Version string `toml:"version"`
	// Source is a string for Cargo, and a table for the others.
	Source any `toml:"source"`
}

func lockedIn(names ...string) []lockedPackage {
	var lock struct {
		Packages []lockedPackage `toml:"package"`
	}
	_ = toml.Unmarshal(readPlain(names...), &lock) // a file that is broken pins nothing
	return lock.Packages
}

// setting returns a key's value in a file of key=value lines.
func setting(file, key string) string {
	for line := range strings.Lines(string(readPlain(file))) {
		name, value, _ := strings.Cut(line, "=")
		if strings.TrimSpace(name) == key {
			return strings.TrimSpace(value)
		}
	}
	return ""
}

// versionIn returns the first word of a text, if that can be a toolchain's name.
func versionIn(content string) string {
	words := strings.Fields(content)
	if len(words) == 0 || !versionName.MatchString(words[0]) {
		return ""
	}
	return words[0]
}
