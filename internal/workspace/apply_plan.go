package workspace

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/synod/synod/internal/git"
	"github.com/synod/synod/internal/replace"
	"github.com/synod/synod/internal/store"
)

// applyPlan turns the difference between the working tree's snapshot and the merged tree into steps on the disk.
// The snapshot lacks whatever git does not track, so each step is checked against what is really there.
type applyPlan struct {
	source Source
	// scratch gets a checkout of the paths that change, as they are before and after.
	scratch string
	// now is the snapshot.
	now string
	// newAttributes means that a .gitattributes changes.
	newAttributes bool

	deletions, writes []replace.Step
	changed, added    []string
	conflicts         []Conflict

	// deleted has the paths that the result deletes, and emptied the folders above them.
	deleted, emptied map[string]bool
	// spellings finds those by their lower case.
	spellings map[string][]string
	// planned has the paths of the additions so far, and removed the folders that go as a whole.
	planned, removed map[string]bool
}

// pathChange is a path that differs between the two trees. object is its former content.
type pathChange struct {
	path, oldMode, newMode, object string
}

func (c pathChange) isAddition() bool { return c.oldMode == absentMode }
func (c pathChange) isDeletion() bool { return c.newMode == absentMode }

// steps has the deletions first, since they make room.
func (p *applyPlan) steps() []replace.Step { return slices.Concat(p.deletions, p.writes) }

func (p *applyPlan) onDisk(path string) string { return filepath.Join(p.source.Root, path) }
func (p *applyPlan) before(path string) string { return filepath.Join(p.scratch, "before", path) }
func (p *applyPlan) after(path string) string  { return filepath.Join(p.scratch, "after", path) }

func (p *applyPlan) conflict(path string, kind ConflictKind) {
	p.conflicts = append(p.conflicts, Conflict{path, kind})
}

func (p *applyPlan) build(ctx context.Context, merged string) error {
	changes, err := p.listChanges(ctx, merged)
	if err != nil {
		return err
	}
	if err := p.checkOutVersions(ctx, merged, changes); err != nil {
		return err
	}
	p.noteDeletions(changes)
	if err := p.keepPermissionsOfMoved(ctx, merged); err != nil {
		return err
	}
	// Additions come first, since they decide which folders go as a whole.
	for _, c := range changes {
		if !c.isAddition() {
			continue
		}
		if err := p.add(ctx, c.path); err != nil {
			return err
		}
	}
	for _, c := range changes {
		if c.isAddition() {
			continue
		}
		if err := p.alter(ctx, c); err != nil {
			return err
		}
	}
	return nil
}

// listChanges leaves out the paths that cannot be applied whatever is on the disk, which are conflicts.
func (p *applyPlan) listChanges(ctx context.Context, merged string) ([]pathChange, error) {
	items, err := p.source.git.List(ctx, "diff-tree", "-r", "-z", "--raw", "--no-renames", "--ignore-submodules=none",
		p.now, merged)
	if err != nil {
		return nil, err
	}
	unmergeable := map[string]bool{}
	for _, c := range p.conflicts {
		unmergeable[c.Path] = c.Kind == ConflictUnmergeable
	}
	var changes []pathChange
	for item := range slices.Chunk(items, 2) {
		fields := strings.Fields(strings.TrimPrefix(item[0], ":")) // two modes, two objects, a status
		c := pathChange{path: item[1], oldMode: fields[0], newMode: fields[1], object: fields[2]}
		switch {
		case unmergeable[c.path]:
		case c.newMode == gitlinkMode, c.oldMode == gitlinkMode && !isEmptyFolder(p.onDisk(c.path)):
			p.conflict(c.path, ConflictSubmodule)
		default:
			changes = append(changes, c)
		}
	}
	return changes, nil
}

func isEmptyFolder(path string) bool {
	entries, err := os.ReadDir(path)
	return err == nil && len(entries) == 0
}

// checkOutVersions has git write the files as it would in the working tree, with filters and line ends.
func (p *applyPlan) checkOutVersions(ctx context.Context, merged string, changes []pathChange) error {
	var before, after []string
	for _, c := range changes {
		if !c.isAddition() {
			before = append(before, c.path)
		}
		if !c.isDeletion() {
			after = append(after, c.path)
		}
		p.newAttributes = p.newAttributes || filepath.Base(c.path) == ".gitattributes"
	}
	if err := p.checkOut(ctx, p.now, before, p.before(""), p.source.Root); err != nil {
		return err
	}
	// Git prefers a working tree's .gitattributes to the index's, so new ones only count in an empty tree.
	workTree := p.source.Root
	if p.newAttributes {
		workTree = p.after("")
	}
	return p.checkOut(ctx, merged, after, p.after(""), workTree)
}

func (p *applyPlan) checkOut(ctx context.Context, tree string, paths []string, into, workTree string) error {
	if len(paths) == 0 {
		return nil
	}
	if err := os.MkdirAll(into, store.DirMode); err != nil {
		return err
	}
	gitDir, err := p.source.git.Line(ctx, "rev-parse", "--absolute-git-dir")
	if err != nil {
		return err
	}
	repo, err := p.source.withIndexOf(ctx, tree, into+".index")
	if err != nil {
		return err
	}
	repo = repo.At(workTree).With("GIT_DIR="+gitDir, "GIT_WORK_TREE="+workTree)
	_, err = repo.Feed(ctx, git.Join(paths), "checkout-index", "--prefix="+into+"/", "-z", "--stdin")
	return err
}

func (p *applyPlan) noteDeletions(changes []pathChange) {
	p.deleted = map[string]bool{}
	p.emptied = map[string]bool{}
	p.spellings = map[string][]string{}
	p.planned = map[string]bool{}
	p.removed = map[string]bool{}
	for _, c := range changes {
		if !c.isDeletion() {
			continue
		}
		p.deleted[c.path] = true
		for dir := filepath.Dir(c.path); dir != "."; dir = filepath.Dir(dir) {
			p.emptied[dir] = true
		}
	}
	for _, paths := range []map[string]bool{p.deleted, p.emptied} {
		for path := range paths {
			lower := strings.ToLower(path)
			p.spellings[lower] = append(p.spellings[lower], path)
		}
	}
}

// leadingPaths lists a, a/b and a/b/c for a/b/c.
func leadingPaths(path string) []string {
	var paths []string
	for ; path != "."; path = filepath.Dir(path) {
		paths = append(paths, path)
	}
	slices.Reverse(paths)
	return paths
}

// add plans a path that is not on the disk. It walks down to it, and never follows a link.
func (p *applyPlan) add(ctx context.Context, path string) error {
	for _, at := range leadingPaths(path) {
		if p.planned[at] {
			break
		}
		info, err := os.Lstat(p.onDisk(at))
		free := errors.Is(err, fs.ErrNotExist)
		if err == nil {
			free, err = p.makeRoom(at, info, at == path)
		}
		if free {
			p.planned[at] = true
			p.writes = append(p.writes, replace.Step{Path: at, From: p.after(at)})
			break
		}
		switch {
		case err != nil:
			return err
		case at == path && sameContent(p.onDisk(path), p.after(path)): // an earlier apply wrote it, and git ignores it
			return nil
		case at == path, !info.IsDir(), p.isOtherRepository(ctx, at):
			p.conflict(at, ConflictInTheWay)
			return nil
		}
	}
	p.changed = append(p.changed, path)
	p.added = append(p.added, path)
	return nil
}

// makeRoom reports whether the result deletes all that is at a path. A folder stays if the new file can go into it.
func (p *applyPlan) makeRoom(at string, info fs.FileInfo, isLast bool) (bool, error) {
	name := p.deletedName(at, info)
	if p.deleted[name] || p.removed[name] {
		return true, nil
	}
	usable := name == at && !isLast
	if !info.IsDir() || !p.emptied[name] || usable {
		return false, nil
	}
	if all, err := p.deletesAllOf(name); !all || err != nil {
		return false, err
	}
	digest, err := replace.Digest(p.onDisk(name))
	if err != nil {
		return false, err
	}
	// A file that came while the digest was taken is in it, and must not go with the folder.
	if all, err := p.deletesAllOf(name); !all || err != nil {
		return false, err
	}
	p.removed[name] = true
	p.deletions = append(p.deletions, replace.Step{Path: name, Before: digest})
	return true, nil
}

// deletedName is git's name for what is at a path. It differs if the file system ignores case.
func (p *applyPlan) deletedName(at string, info fs.FileInfo) string {
	for _, name := range p.spellings[strings.ToLower(at)] {
		other, err := os.Lstat(p.onDisk(name))
		if err == nil && os.SameFile(info, other) {
			return name
		}
	}
	return at
}

func (p *applyPlan) deletesAllOf(dir string) (bool, error) {
	entries, err := os.ReadDir(p.onDisk(dir))
	if err != nil {
		return false, err
	}
	for _, entry := range entries {
		path := filepath.Join(dir, entry.Name())
		if p.deleted[path] {
			continue
		}
		if !entry.IsDir() || !p.emptied[path] {
			return false, nil
		}
		if all, err := p.deletesAllOf(path); !all || err != nil {
			return false, err
		}
	}
	return true, nil
}

// isOtherRepository reports whether a folder is a repository of its own, of which this one tracks no file.
func (p *applyPlan) isOtherRepository(ctx context.Context, dir string) bool {
	if !store.Exists(filepath.Join(p.onDisk(dir), ".git")) {
		return false
	}
	kind, _ := p.source.git.Line(ctx, "cat-file", "-t", p.now+":"+dir) // it fails for a folder that is not tracked
	return kind != "tree"
}

// alter plans the replacement or deletion of a path that the snapshot has.
func (p *applyPlan) alter(ctx context.Context, c pathChange) error {
	var info fs.FileInfo
	for _, at := range leadingPaths(c.path) {
		var err error
		info, err = os.Lstat(p.onDisk(at))
		missing := errors.Is(err, fs.ErrNotExist) // the snapshot has it, so it is outside a sparse checkout
		switch {
		case missing && c.isDeletion():
			p.conflict(c.path, ConflictSparse)
			return nil
		case missing:
			return p.add(ctx, c.path)
		case err != nil:
			return err
		case at != c.path && !info.IsDir():
			p.conflict(at, ConflictInTheWay)
			return nil
		}
	}
	digest, err := replace.Digest(p.onDisk(c.path))
	if err != nil {
		return err
	}
	if err := p.keepHiddenEdits(ctx, c, info, digest); err != nil {
		return err
	}
	if c.newMode == c.oldMode && hasDigest(p.after(c.path), digest) { // an earlier apply wrote it, unseen by git
		return nil
	}
	p.changed = append(p.changed, c.path)
	if !c.isDeletion() {
		p.writes = append(p.writes, replace.Step{Path: c.path, Before: digest, From: p.after(c.path)})
		return p.keepPermissions(c, info)
	}
	goesWithFolder := slices.ContainsFunc(leadingPaths(c.path), func(dir string) bool { return p.removed[dir] })
	if !goesWithFolder {
		p.deletions = append(p.deletions, replace.Step{Path: c.path, Before: digest})
	}
	return nil
}
