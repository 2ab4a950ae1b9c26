package workspace

import (
	"context"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/synod/synod/internal/store"
)

var (
	sourceExtensions = strings.Fields(`
		.go .py .js .mjs .cjs .jsx .ts .mts .cts .tsx .vue .svelte .rs .c .h .cc .cpp .cxx .hpp .m .mm .cs .fs .java .kt
		.kts .scala .groovy .gradle .swift .dart .rb .php .pl .pm .lua .r .jl .ex .exs .erl .hs .ml .clj .zig .nix .tf
		.sql .sh .bash .zsh .ps1 .bat .cmd`)
	// toolFolders hold dependencies and build output. So do hidden folders, and any with one of toolMarkers.
	toolFolders = strings.Fields(`
		node_modules bower_components vendor venv site-packages __pycache__ Pods deps dist build _build out target obj
		coverage htmlcov`)
	toolMarkers = []string{"CACHEDIR.TAG", "pyvenv.cfg", "CMakeCache.txt", "build.ninja"}
)

// hiddenSource lists the untracked source files that only the change's own .gitignore files keep out of the snapshot.
// They are named and never read: a file that somebody has just ignored may well hold a secret.
func (s Source) hiddenSource(ctx context.Context, rules baseRules, own string) ([]string, error) {
	listIgnored := []string{"ls-files", "-z", "--others", "--ignored", "--exclude-standard"}
	// Folders come first as a whole, so that nothing walks through those that the base ignores.
	entries, err := s.git.List(ctx, append(listIgnored, "--directory")...)
	if err != nil {
		return nil, err
	}
	entries, err = rules.notIgnored(ctx, entries)
	if err != nil {
		return nil, err
	}
	var files, folders []string
	for _, entry := range entries {
		if !strings.HasSuffix(entry, "/") {
			files = append(files, entry)
		} else if !s.inToolFolder(entry) {
			folders = append(folders, entry)
		}
	}
	for some := range slices.Chunk(folders, 200) {
		inside, err := s.git.List(ctx, slices.Concat(listIgnored, []string{"--"}, some)...)
		if err != nil {
			return nil, err
		}
		files = append(files, inside...)
	}
	owned := s.ownedBy(own)
	files = slices.DeleteFunc(files, func(file string) bool {
		isSource := slices.Contains(sourceExtensions, strings.ToLower(path.Ext(file)))
		return !isSource || owned(file) || s.inToolFolder(file)
	})
	slices.Sort(files)
	return rules.notIgnored(ctx, slices.Compact(files))
}

func (s Source) inToolFolder(entry string) bool {
	for dir := path.Dir(entry); dir != "."; dir = path.Dir(dir) {
		name := path.Base(dir)
		marks := func(marker string) bool { return store.Exists(filepath.Join(s.Root, dir, marker)) }
		if strings.HasPrefix(name, ".") || slices.Contains(toolFolders, name) || slices.ContainsFunc(toolMarkers, marks) {
			return true
		}
	}
	return false
}
