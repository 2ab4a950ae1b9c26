// Package toolchain finds the folders in which a machine keeps the source of a project's standard library and
// dependencies, and reads the files that agents cite from them.
//
// The project is not trusted. Its files are only parsed, and the machine's own toolchains are asked from outside it.
package toolchain

import (
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/synod/synod/internal/proc"
	"github.com/synod/synod/internal/run"
)

// askTimeout bounds one question to a toolchain.
const askTimeout = 20 * time.Second

// offline keeps version managers from installing a toolchain that they lack.
var offline = []string{"RUSTUP_AUTO_INSTALL=0", "MISE_OFFLINE=1", "MISE_NOT_FOUND_AUTO_INSTALL=0"}

// Layout says how the paths in a library differ from those that people write.
type Layout string

// The layouts. In any other library a path is as people write it.
const (
	// GoModules have a version in each module's folder, and escape capital letters.
	GoModules Layout = "go-modules"
	// Grouped files lie one folder deeper: in that of a crate registry, or of a Java module.
	Grouped Layout = "grouped"
)

// Library is a folder of source code, and how to name the files in it.
type Library struct {
	run.Library
	// Marker is an entry that such a folder always has. It keeps a wrong setting from opening another folder.
	Marker string `json:"marker,omitempty"`
	Layout Layout `json:"layout,omitempty"`
	// Versions has the version of each Go module that the project requires.
	Versions map[string]string `json:"versions,omitempty"`
	// Pinned means that only the Required folders are the project's. In a Grouped library they lie within a group.
	Pinned   bool     `json:"pinned,omitempty"`
	Required []string `json:"required,omitempty"`
}

func library(name, dir, label, marker string) Library {
	return Library{Library: run.Library{Name: name, Dir: dir, Label: label}, Marker: marker}
}

// Machine is where the libraries are looked for.
type Machine struct {
	Shell proc.Environment
	// Tree is the user's own working tree, in which dependencies may be installed.
	Tree string
}

// Candidates lists where the project's libraries would be. They may not exist yet, so pass them through Usable.
func (m Machine) Candidates(ctx context.Context, p Project) []Library {
	var found []Library
	if p.Go != nil {
		found = append(found, m.goLibraries(ctx, *p.Go)...)
	}
	if p.Python != nil {
		found = append(found, m.pythonLibraries(ctx, *p.Python)...)
	}
	if p.Rust != nil {
		found = append(found, m.rustLibraries(ctx, *p.Rust)...)
	}
	if p.Java {
		found = append(found, m.javaLibraries()...)
	}
	return append(found, m.nodeLibraries(p.NodeDirs)...)
}

// Usable keeps the candidates that exist and are safe to show to an agent, with the links in their paths followed.
func (m Machine) Usable(candidates []Library) []Library {
	var usable []Library
	for _, candidate := range candidates {
		dir, err := filepath.EvalSymlinks(candidate.Dir)
		if err != nil || !filepath.IsAbs(dir) || !isDir(dir) || !exists(filepath.Join(dir, candidate.Marker)) {
			continue
		}
		listed := slices.ContainsFunc(usable, func(other Library) bool { return other.Dir == dir })
		if listed || !m.Shell.MayOpen(dir) || within(dir, m.tree()) {
			continue
		}
		candidate.Dir = dir
		usable = append(usable, candidate)
	}
	return usable
}

// ask runs one of the machine's own programs, and returns the lines that it prints, or none if it fails.
// It starts in the root folder, where no file of the project can choose a toolchain or be imported.
func (m Machine) ask(ctx context.Context, variables []string, name string, args ...string) []string {
	program, installed := m.Shell.LookPath(name)
	if !installed || m.supplied(program) {
		return nil
	}
	ctx, cancel := context.WithTimeout(ctx, askTimeout)
	defer cancel()
	cmd := exec.CommandContext(ctx, program, args...)
	cmd.Dir = "/"
	cmd.Env = m.Shell.With(offline...).With(variables...)
	cmd.WaitDelay = time.Second
	out, err := cmd.Output()
	if err != nil {
		return nil
	}
	return strings.Split(strings.TrimSuffix(string(out), "\n"), "\n")
}

// supplied reports whether a program may have come with the repository.
// A repository that holds the whole home, as for dotfiles, holds the user's own tools too.
func (m Machine) supplied(program string) bool {
	return within(m.tree(), followed(program)) && !within(m.tree(), followed(m.Shell.Get("HOME")))
}

// inTree returns a folder of the user's working tree, or nothing if a link leads to it: the repository can hold links.
func (m Machine) inTree(names ...string) string {
	dir := filepath.Join(m.tree(), filepath.Join(names...))
	if !filepath.IsAbs(dir) || !isDir(dir) || followed(dir) != dir {
		return ""
	}
	return dir
}

func (m Machine) tree() string { return followed(m.Tree) }

// toolHome is the folder that a variable names, or else its default below the user's home.
func (m Machine) toolHome(variable, inHome string) string {
	if dir := m.Shell.Get(variable); dir != "" {
		return dir
	}
	return filepath.Join(m.Shell.Get("HOME"), inHome)
}

// followed is a path with its links followed, if it exists.
func followed(path string) string {
	if target, err := filepath.EvalSymlinks(path); err == nil && filepath.IsAbs(path) {
		return target
	}
	return path
}

func within(dir, path string) bool {
	rel, err := filepath.Rel(dir, path)
	return err == nil && filepath.IsAbs(dir) && filepath.IsLocal(rel)
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

func isDir(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}

// entriesOf lists the names in a folder that start with prefix.
func entriesOf(dir, prefix string) []string {
	entries, _ := os.ReadDir(dir) // a folder that cannot be listed has none
	var names []string
	for _, entry := range entries {
		if strings.HasPrefix(entry.Name(), prefix) {
			names = append(names, entry.Name())
		}
	}
	return names
}
