package proc

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// mountKind is the option of bubblewrap that makes a mount.
type mountKind string

const (
	readOnly mountKind = "--ro-bind-try"
	writable mountKind = "--bind-try"
	emptied  mountKind = "--tmpfs"
)

// runPrograms are where NixOS keeps programs and drivers.
var runPrograms = []string{"/run/current-system", "/run/opengl-driver", "/run/wrappers"}

type mount struct {
	kind mountKind
	path string
}

// mounts is a sandbox's file system. Each mount covers those before it.
type mounts struct {
	list    []mount
	links   []link
	options []string
}

// bubblewrapOptions mount one thing over the other, so their order is that of precedence.
func (s Sandbox) bubblewrapOptions(argv []string, env Environment) []string {
	m := mounts{options: []string{"--unshare-all", "--cap-drop", "ALL"}}
	if !s.Offline {
		m.options = append(m.options, "--share-net")
	}
	shown := s.Visible
	if s.seesAll() {
		m.add(readOnly, "/")
		m.add(emptied, "/tmp", "/run") // the sockets in these lead out of any sandbox
		named := namedInTmp(slices.Concat(argv, env, existing(argv...)))
		shown = slices.Concat(named, runPrograms, programPaths(env, m.shows, argv[0]))
	} else {
		m.options = append(m.options, string(emptied), "/tmp")
	}
	m.add(readOnly, shown...)
	m.options = append(m.options, "--proc", "/proc", "--dev", "/dev")
	m.add(writable, s.Shared...)
	m.add(readOnly, slices.Concat(s.Guarded, s.Sockets)...)
	m.hide(existing(s.Hidden...)...)
	m.add(readOnly, s.Lent...)
	m.add(writable, s.Own...)
	if !s.seesAll() {
		shown = slices.Concat(shown, s.Lent)
	}
	m.hideSockets(existing(shown...), existing(slices.Concat(s.Sockets, s.Own)...))
	return m.withLinks()
}

// add mounts what each path leads to, and notes the links on the way.
func (m *mounts) add(kind mountKind, paths ...string) {
	for _, path := range paths {
		r, exists := follow(path)
		if !exists {
			continue
		}
		m.links = append(m.links, r.links...)
		if kind == readOnly && m.kindAt(r.end) == readOnly {
			continue
		}
		m.list = append(m.list, mount{kind, r.end})
		m.options = append(m.options, string(kind), r.end)
		if kind != emptied {
			m.options = append(m.options, r.end)
		}
	}
}

func (m *mounts) kindAt(path string) mountKind {
	for _, mounted := range slices.Backward(m.list) {
		if inside(mounted.path, path) {
			return mounted.kind
		}
	}
	return emptied
}

func (m *mounts) shows(path string) bool { return m.kindAt(path) != emptied }

func (m *mounts) hide(paths ...string) {
	for _, path := range paths {
		info, err := os.Stat(path)
		switch {
		case err != nil:
		case info.IsDir():
			m.add(emptied, path)
		case m.shows(path):
			m.options = append(m.options, "--ro-bind", os.DevNull, path)
		}
	}
}

func (m *mounts) hideSockets(dirs, allowed []string) {
	for _, socket := range knownSockets(dirs) {
		if insideAny(dirs, socket) && !insideAny(allowed, socket) {
			m.hide(socket)
		}
	}
}

// withLinks returns the options, followed by the links that no mount has brought along.
func (m *mounts) withLinks() []string {
	options := m.options
	for i, l := range m.links {
		present := m.shows(l.path) || insideAny([]string{"/proc", "/dev"}, l.path)
		if !present && !slices.Contains(m.links[:i], l) {
			options = append(options, "--symlink", l.target, l.path)
		}
	}
	return options
}

// namedInTmp lists the entries of /tmp that some text leads into: a job's tools, scripts and home may lie there.
func namedInTmp(texts []string) (entries []string) {
	separates := func(r rune) bool { return strings.ContainsRune(" \t\n:=,;'\"", r) }
	for _, word := range strings.FieldsFunc(strings.Join(texts, " "), separates) {
		rest, inTmp := strings.CutPrefix(word, "/tmp/")
		name, _, _ := strings.Cut(rest, "/")
		if inTmp && filepath.IsLocal(name) && name != "." && !slices.Contains(entries, "/tmp/"+name) {
			entries = append(entries, "/tmp/"+name)
		}
	}
	return entries
}
