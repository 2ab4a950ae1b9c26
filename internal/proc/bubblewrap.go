package proc

import (
	"path/filepath"
	"slices"
	"strings"
)

// bubblewrapOptions mount one thing over the other, so their order is that of precedence.
func (f *Fence) bubblewrapOptions(argv []string, env Environment) []string {
	options := []string{"--unshare-all", "--cap-drop", "ALL"}
	if !f.Offline {
		options = append(options, "--share-net")
	}
	mount := func(how string, paths ...string) {
		for _, path := range paths {
			if options = append(options, how, path); how != "--tmpfs" {
				options = append(options, path)
			}
		}
	}
	if f.seesAll() {
		mount("--ro-bind", "/")
		mount("--tmpfs", existing("/tmp", "/run")...) // the sockets in /run lead out of any sandbox
		mount("--ro-bind-try", namedInTmp(slices.Concat(argv, env, existing(argv...)))...)
		mount("--ro-bind-try", "/run/current-system", "/run/opengl-driver", "/run/wrappers")
	} else {
		mount("--tmpfs", "/tmp")
		if home := env.Get("HOME"); filepath.IsAbs(home) && home != "/" {
			mount("--tmpfs", home)
		}
		mount("--ro-bind-try", slices.DeleteFunc(slices.Clone(f.Visible), func(path string) bool { return !filepath.IsAbs(path) })...)
	}
	options = append(options, "--proc", "/proc", "--dev", "/dev")
	mount("--bind", existing(f.Shared...)...)
	mount("--ro-bind", existing(slices.Concat(f.Guarded, f.Sockets)...)...)
	mount("--tmpfs", existing(f.Hidden...)...)
	for _, kind := range []struct {
		how   string
		paths []string
	}{{"--ro-bind-try", f.Lent}, {"--bind-try", f.Own}} {
		if f.seesAll() {
			kind.paths = existing(kind.paths...)
		}
		mount(kind.how, kind.paths...)
	}
	return options
}

// namedInTmp lists the entries of /tmp that some text leads into: a job's tools, scripts and home may lie there.
func namedInTmp(texts []string) (entries []string) {
	for _, text := range texts {
		for _, word := range strings.FieldsFunc(text, func(r rune) bool { return strings.ContainsRune(" \t\n:=,;'\"", r) }) {
			rest, inTmp := strings.CutPrefix(word, "/tmp/")
			if name, _, _ := strings.Cut(rest, "/"); inTmp && filepath.IsLocal(name) && name != "." && !slices.Contains(entries, "/tmp/"+name) {
				entries = append(entries, "/tmp/"+name)
			}
		}
	}
	return entries
}
