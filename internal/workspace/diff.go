package workspace

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/synod/synod/internal/git"
	"github.com/synod/synod/internal/run"
)

// patchFlags keep drivers and settings, and the change's own .gitmodules, from shaping a diff.
var patchFlags = []string{"--no-ext-diff", "--no-textconv", "--ignore-submodules=none", "--submodule=short"}

const contextLines = "--unified=5"

// FileDiff is one changed file with its patch.
type FileDiff struct {
	run.ChangedFile
	Patch string
	// Converted means that the patch has other lines than git's own, and so than a forge's.
	Converted bool

	before, after version
}

// Created reports whether the base has no such file, under any name.
func (f *FileDiff) Created() bool { return strings.Trim(f.before.mode, "0") == "" }

// Removed reports whether the commit no longer has the file, under any name.
func (f *FileDiff) Removed() bool { return strings.Trim(f.after.mode, "0") == "" }

// formerPath is where the base has the file, or would have it.
func (f *FileDiff) formerPath() string {
	if f.OldPath != "" {
		return f.OldPath
	}
	return f.Path
}

// FileDiffs returns every change between two commits. A file's content alone decides whether it is shown as text:
// no attribute, driver or setting does.
func (s Source) FileDiffs(ctx context.Context, base, commit string) ([]FileDiff, error) {
	if base == commit {
		return nil, nil
	}
	args := slices.Concat([]string{"diff-tree", "-r", "-M"}, patchFlags, []string{base, commit})
	raw, err := s.git.List(ctx, append(args, "--raw", "-z")...)
	if err != nil {
		return nil, err
	}
	// git takes a file that is too large to be shown for binary then, and leaves its lines out.
	bounded := s.git.Configured("core.bigFileThreshold=" + strconv.Itoa(maxShown))
	whole, err := bounded.Feed(ctx, nil, append(args, "--patch", contextLines)...)
	if err != nil {
		return nil, err
	}
	files, patches := parseRaw(raw), splitPatch(whole)
	if len(files) != len(patches) {
		return nil, fmt.Errorf("git listed %d changed files and gave %d patches", len(files), len(patches))
	}
	for i, patch := range patches {
		files[i].Patch = string(patch)
	}
	if err := s.examine(ctx, files); err != nil {
		return nil, err
	}
	if err := convert(ctx, files); err != nil {
		return nil, err
	}
	for i := range files {
		files[i].render()
	}
	return files, nil
}

// parseRaw reads ":MODE MODE ID ID STATUS", which is followed by a path, or by two for a rename.
func parseRaw(items []string) []FileDiff {
	var files []FileDiff
	for len(items) > 0 {
		fields := strings.Fields(strings.TrimPrefix(items[0], ":"))
		f := FileDiff{before: version{mode: fields[0], id: fields[2]}, after: version{mode: fields[1], id: fields[3]}}
		if strings.HasPrefix(fields[4], "R") {
			f.OldPath = items[1]
			items = items[1:]
		}
		f.Path = items[1]
		items = items[2:]
		files = append(files, f)
	}
	return files
}

// splitPatch gives one patch a file. A change of type comes as two parts under the same header.
func splitPatch(whole []byte) [][]byte {
	var patches [][]byte
	var header []byte
	for line := range bytes.Lines(whole) {
		if bytes.HasPrefix(line, []byte("diff --git ")) && !bytes.Equal(line, header) {
			patches = append(patches, nil)
			header = line
		}
		if len(patches) > 0 {
			patches[len(patches)-1] = append(patches[len(patches)-1], line...)
		}
	}
	return patches
}

// examine reads both versions of each file, and keeps the text of those for which git's patch will not do.
func (s Source) examine(ctx context.Context, files []FileDiff) (err error) {
	objects, err := s.Objects(ctx)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, objects.Close()) }()
	for i := range files {
		f := &files[i]
		if err := f.before.read(objects, f.formerPath()); err != nil {
			return err
		}
		if err := f.after.read(objects, f.Path); err != nil {
			return err
		}
		withheld := strings.Contains(f.Patch, "\nBinary files ")
		f.Converted = f.before.id != f.after.id && (withheld || !f.before.plain() || !f.after.plain())
		if !f.Converted {
			f.before.text, f.after.text = nil, nil
		}
	}
	return nil
}

// convert replaces the patches of converted files with a comparison of their text.
func convert(ctx context.Context, files []FileDiff) error {
	if !slices.ContainsFunc(files, func(f FileDiff) bool { return f.Converted }) {
		return nil
	}
	dir, err := os.MkdirTemp("", "synod-diff")
	if err != nil {
		return err
	}
	defer func() { _ = os.RemoveAll(dir) }()
	for i := range files {
		f := &files[i]
		if !f.Converted {
			continue
		}
		f.Patch = f.header()
		if f.after.opaque() {
			f.before.text = nil // its lines would read as deleted
		}
		for side, v := range map[string]*version{"a": &f.before, "b": &f.after} {
			if err := writePlain(filepath.Join(dir, side, strconv.Itoa(i)), string(v.text)); err != nil {
				return err
			}
			v.text = nil
		}
	}
	patches, err := compareFolders(ctx, dir)
	if err != nil {
		return err
	}
	for _, patch := range patches {
		var i int
		if _, err := fmt.Sscanf(string(patch), "diff --git a/%d", &i); err != nil {
			return fmt.Errorf("read the output of git diff: %w", err)
		}
		_, hunks, _ := bytes.Cut(patch, []byte("\n@@"))
		files[i].Patch += files[i].names() + "@@" + string(hunks)
	}
	return nil
}

// compareFolders gives the patches from dir/a to dir/b, outside any repository and its attributes.
func compareFolders(ctx context.Context, dir string) ([][]byte, error) {
	bare := git.In(dir).Isolated().With("GIT_DIR="+os.DevNull, "GIT_ATTR_NOSYSTEM=1").
		Configured("core.attributesFile="+os.DevNull, "core.autocrlf=false")
	args := []string{"diff", "--no-index", "--text", "--no-renames", "--no-prefix", "--no-color", contextLines}
	out, err := bare.Feed(ctx, nil, slices.Concat(args, patchFlags, []string{"a", "b"})...)
	if err != nil && (len(out) == 0 || !answeredNo(err)) {
		return nil, err
	}
	return splitPatch(out), nil
}

// answeredNo recognises the status 1 with which git says "they differ" or "none matches".
func answeredNo(err error) bool {
	exit, exited := errors.AsType[*exec.ExitError](err)
	return exited && exit.ExitCode() == 1
}
