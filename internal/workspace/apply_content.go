package workspace

import (
	"context"
	"io/fs"
	"os"

	"github.com/synod/synod/internal/replace"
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
	if stored, err := p.isStored(ctx, c); stored || err != nil {
		return err
	}
	if !isRegularMode(c.newMode) {
		p.conflict(c.path, ConflictUnmergeable)
		return nil
	}
	merged, err := p.source.git.Feed(ctx, nil, "merge-file", "--stdout", "-L", oursLabel, "-L", "base", "-L", theirsLabel,
		p.onDisk(c.path), p.before(c.path), p.after(c.path))
	switch code := exitCodeOf(err); {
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
