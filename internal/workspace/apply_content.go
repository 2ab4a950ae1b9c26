package workspace

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"slices"
	"strings"

	"github.com/synod/synod/internal/replace"
	"github.com/synod/synod/internal/store"
)

// maxConflictCount is the highest exit code by which `git merge-file` counts conflicts. Above it, it has failed.
const maxConflictCount = 127

func sameContent(a, b string) bool {
	digest, err := replace.Digest(a)
	return err == nil && hasDigest(b, digest)
}

func hasDigest(path, digest string) bool {
	found, err := replace.Digest(path)
	return err == nil && found == digest
}

// keepHiddenEdits merges into a file's new version what the file has and the snapshot lacks:
// edits under skip-worktree, and what a clean filter strips, such as a notebook's outputs.
func (p *applyPlan) keepHiddenEdits(ctx context.Context, c pathChange, info fs.FileInfo, digest string) error {
	if hasDigest(p.before(c.path), digest) {
		return nil
	}
	if !info.Mode().IsRegular() || !isRegularMode(c.oldMode) {
		p.conflict(c.path, ConflictInTheWay)
		return nil
	}
	stored, err := p.isStored(ctx, c)
	if err != nil {
		return err
	}
	if stored {
		return p.keepLineEnds(c)
	}
	if !isRegularMode(c.newMode) {
		p.conflict(c.path, ConflictUnmergeable)
		return nil
	}
	merged, err := p.source.git.Feed(ctx, nil, "merge-file", "--stdout", "-L", oursLabel, "-L", "base", "-L", theirsLabel,
		p.onDisk(c.path), p.before(c.path), p.after(c.path))
	code := exitCodeOf(err)
	switch {
	case err == nil:
	case code < 0:
		return err
	case code > maxConflictCount: // it is binary
		p.conflict(c.path, ConflictUnmergeable)
		return nil
	default:
		p.conflict(c.path, ConflictText)
	}
	return os.WriteFile(p.after(c.path), merged, 0) // the file is there, and keeps its mode
}

// keepLineEnds gives a file's new version CRLF if the user's has that, where git would write LF.
func (p *applyPlan) keepLineEnds(c pathChange) error {
	if p.newAttributes || !isRegularMode(c.newMode) {
		return nil
	}
	mine, errMine := os.ReadFile(p.onDisk(c.path))
	before, errBefore := os.ReadFile(p.before(c.path))
	after, errAfter := os.ReadFile(p.after(c.path))
	if err := errors.Join(errMine, errBefore, errAfter); err != nil {
		return err
	}
	toCRLF := strings.NewReplacer("\r\n", "\r\n", "\n", "\r\n")
	if toCRLF.Replace(string(before)) != string(mine) {
		return nil
	}
	return os.WriteFile(p.after(c.path), []byte(toCRLF.Replace(string(after))), 0)
}

// isStored reports whether the snapshot has all of a file, apart from line ends and encoding, which git converts.
func (p *applyPlan) isStored(ctx context.Context, c pathChange) (bool, error) {
	filtered, err := p.source.isFiltered(ctx, c.path)
	if err != nil {
		return false, err
	}
	args := []string{"hash-object"}
	if filtered {
		args = append(args, "--no-filters")
	}
	object, err := p.source.git.Line(ctx, append(args, "--", c.path)...)
	return object == c.object, err
}

// keepPermissions lets a private or read-only file stay so. Only a change of git's mode changes who may execute it.
func (p *applyPlan) keepPermissions(c pathChange, info fs.FileInfo) error {
	if !isRegularMode(c.oldMode) || !isRegularMode(c.newMode) {
		return nil
	}
	const read, execute = 0o444, 0o111
	permissions := info.Mode().Perm()
	switch c.newMode {
	case c.oldMode:
	case executableMode:
		permissions |= permissions & read >> 2
	default:
		permissions &^= execute
	}
	return os.Chmod(p.after(c.path), permissions)
}

// keepPermissionsOfMoved is keepPermissions for the files that the result moves.
func (p *applyPlan) keepPermissionsOfMoved(ctx context.Context, merged string) error {
	listRenames := []string{"diff-tree", "-r", "-z", "--raw", "--find-renames", "--diff-filter=R", p.now, merged}
	items, err := p.source.git.List(ctx, listRenames...)
	if err != nil {
		return err
	}
	for item := range slices.Chunk(items, 3) { // the modes and objects, the old path, the new path
		modes := strings.Fields(strings.TrimPrefix(item[0], ":"))
		info, err := os.Lstat(p.onDisk(item[1]))
		if err != nil || !info.Mode().IsRegular() || !store.Exists(p.after(item[2])) { // then it is a conflict
			continue
		}
		if err := p.keepPermissions(pathChange{path: item[2], oldMode: modes[0], newMode: modes[1]}, info); err != nil {
			return err
		}
	}
	return nil
}
