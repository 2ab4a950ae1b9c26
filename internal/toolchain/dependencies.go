package toolchain

import (
	"bytes"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/synod/synod/internal/run"
	"github.com/synod/synod/internal/text"
)

// maxNamedPackages bounds the packages that one reason names.
const maxNamedPackages = 3

// Subject is the code that an agent works on.
type Subject struct {
	// Checkout holds it as it was committed.
	Checkout string
	// Changed lists the files in which it differs from its base.
	Changed []string
	// SetUp means that the project's set-up has run in the checkout.
	SetUp bool
}

// Selection is the libraries that belong to a subject, and what it lacks.
type Selection struct {
	Libraries []Library `json:"libraries,omitempty"`
	run.Dependencies
}

// Folders lists the libraries as agents get them.
func (s Selection) Folders() []run.Library {
	var folders []run.Library
	for _, l := range s.Libraries {
		folders = append(folders, l.Library)
	}
	return folders
}

// packageKind is a language whose packages are installed for one project, in one version each.
type packageKind struct {
	name string
	// manifests are the patterns of the files that say what is to be installed.
	manifests []string
	// folders lists the folders of packages that a project has in a tree.
	folders func(tree Machine, p Project) []Library
	// compare names the packages that the folders have in another version than the subject's, and those that they lack.
	compare func(s Subject, p Project, folders []Library) (different, absent []string)
}

// Select narrows the usable libraries to those that are the subject's own. A quote from another version of a
// dependency could refute a true finding.
func (m Machine) Select(usable []Library, p Project, s Subject) Selection {
	chosen := Selection{Libraries: slices.Clone(usable)}
	if p.Go != nil {
		chosen.pin(goModules, goRequirements(s, p.Go.Dirs))
	}
	if p.Rust != nil {
		chosen.pin(rustCrates, rustRequirements(s))
	}
	if p.Python != nil {
		m.selectPackages(&chosen, pythonKind, p, s)
	}
	if len(p.NodeDirs) > 0 {
		m.selectPackages(&chosen, nodeKind, p, s)
	}
	return chosen
}

// requirements is what a project takes from a download cache, which has many versions of a package side by side.
type requirements struct {
	// allowed are the folders that may be quoted, and needed those without which a test may not build.
	allowed, needed []string
	// open means that the project pins nothing.
	open bool
}

// pin limits the cache of that name to the required folders, and notes those that it lacks.
func (s *Selection) pin(name string, required requirements) {
	absent := slices.Clone(required.needed)
	for i, l := range s.Libraries {
		if l.Name == name {
			s.Libraries[i].Pinned = !required.open
			s.Libraries[i].Required = required.allowed
			absent = slices.DeleteFunc(absent, l.has)
		}
	}
	if len(absent) > 0 {
		s.lack(name, "these are not downloaded: "+named(absent))
	}
}

// selectPackages keeps the user's packages only if there is no set-up and nothing speaks against them.
func (m Machine) selectPackages(chosen *Selection, kind packageKind, p Project, s Subject) {
	isPackages := func(l Library) bool { return l.Name == kind.name }
	users := slices.DeleteFunc(slices.Clone(chosen.Libraries), func(l Library) bool { return !isPackages(l) })
	chosen.Libraries = slices.DeleteFunc(chosen.Libraries, isPackages)
	if s.SetUp {
		checkout := Machine{Tree: s.Checkout}
		own := kind.folders(checkout, p)
		for _, l := range own {
			chosen.Installed = append(chosen.Installed, strings.TrimPrefix(l.Dir, checkout.tree()+"/"))
		}
		_, absent := kind.compare(s, p, own)
		if len(absent) > 0 {
			chosen.lack(kind.name, "the set-up did not install these in the checkout: "+named(absent))
		}
		return
	}
	different, absent := kind.compare(s, p, users)
	doubt := m.manifestDoubt(kind, s)
	if doubt == "" && len(different) > 0 {
		doubt = "these are installed in another version than the code asks for: " + named(different)
	}
	if doubt != "" && len(users) > 0 {
		_, declared := kind.compare(s, p, nil)
		if len(declared) > 0 || within(m.tree(), users[0].Dir) { // the system's packages may be of no use to it
			chosen.lack(kind.name, doubt)
		}
		return
	}
	chosen.Libraries = append(chosen.Libraries, users...)
	chosen.Borrowed = chosen.Borrowed || len(users) > 0
	if len(absent) > 0 {
		chosen.lack(kind.name, "these are not installed: "+named(absent))
	}
}

// manifestDoubt says why the user's packages may have been installed for other manifests than the subject's.
func (m Machine) manifestDoubt(kind packageKind, s Subject) string {
	for _, file := range s.Changed {
		if kind.isManifest(file) && !isForeign(file) {
			return "the change touches " + text.Line(file) + ", so the installed versions may be others"
		}
	}
	for _, file := range upperFiles(s.Checkout) {
		if kind.isManifest(file) && !sameText(filepath.Join(s.Checkout, file), filepath.Join(m.Tree, file)) {
			return "the working tree has another " + text.Line(file) + ", so the installed versions may be others"
		}
	}
	return ""
}

func (k packageKind) isManifest(file string) bool {
	parent := path.Base(path.Dir(file))
	return slices.ContainsFunc(k.manifests, func(pattern string) bool {
		byName, _ := path.Match(pattern, path.Base(file)) // the patterns are valid
		byFolder, _ := path.Match(pattern, parent+"/"+path.Base(file))
		return byName || byFolder
	})
}

func isForeign(file string) bool {
	dirs := strings.Split(file, "/")
	return slices.ContainsFunc(dirs, func(dir string) bool { return slices.Contains(foreignDirs, dir) })
}

// sameText allows for the line ends that git gives the user's files. A file that cannot be read is like no other.
func sameText(a, b string) bool {
	first, second := readPlain(followed(a)), readPlain(followed(b))
	plain := func(data []byte) []byte { return bytes.ReplaceAll(data, []byte("\r\n"), []byte("\n")) }
	return first != nil && second != nil && bytes.Equal(plain(first), plain(second))
}

// concerns reports whether a part of the project is likely to be tested: the root, and what the change touches.
func (s Subject) concerns(dir string) bool {
	return dir == "." || slices.ContainsFunc(s.Changed, func(file string) bool { return strings.HasPrefix(file, dir+"/") })
}

func (s *Selection) lack(name, reason string) {
	s.Missing = append(s.Missing, run.Missing{Name: name, Reason: reason})
}

// named keeps to one short line, since the repository has written the names.
func named(packages []string) string {
	const maxLength = 300
	sorted := slices.Compact(slices.Sorted(slices.Values(packages)))
	return text.Clip(text.Line(text.Capped(sorted, maxNamedPackages)), maxLength)
}
