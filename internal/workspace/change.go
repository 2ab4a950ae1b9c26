package workspace

import (
	"context"
	"path/filepath"
	"slices"
	"strings"

	"github.com/synod/synod/internal/pathglob"
	"github.com/synod/synod/internal/run"
)

// Why a changed file is not reviewed.
const (
	ReasonLockfile   = "lockfile"
	ReasonGenerated  = "generated"
	ReasonBinary     = "binary"
	ReasonConfigured = "excluded by the config"
)

// Why no seat can read a change that the base does not exclude.
const (
	reasonNewBinary = "binary, and the base does not mark it as such"
	reasonSubmodule = "a submodule's new commit, whose code is not in the snapshot"
	reasonPointer   = "in Git LFS, where the base does not put it"
	reasonHidden    = "ignored only by the change's own .gitignore"
)

var generatedNames = []string{
	"**/*.min.js", "**/*.min.css", "**/*.js.map", "**/*.css.map", "**/*.pb.go", "**/*_pb2.py",
}

// Selection says which changed files are reviewed.
type Selection struct {
	Only []string
	// Exclude must not come from the change.
	Exclude   []string
	Generated bool
	// Own is synod's home, which is no part of a change though it may lie in the repository.
	Own string
}

func (s Selection) covers(file string) bool {
	return len(s.Only) == 0 || pathglob.Matches(s.Only, file)
}

// Change is what a review gets of the difference between a base and a snapshot.
type Change struct {
	Files []FileDiff
	// Excluded are left out of Files. Unreadable have content that no seat can read, and that the base does not exclude.
	Excluded, Unreadable []run.Omission
}

// Diff returns the selected changes of a snapshot. The base decides what is left out: a change cannot exclude itself.
func (s Source) Diff(ctx context.Context, base string, snapshot run.Snapshot, selection Selection) (Change, error) {
	files, err := s.FileDiffs(ctx, base, snapshot.Commit)
	if err != nil {
		return Change{}, err
	}
	files = slices.DeleteFunc(files, func(f FileDiff) bool {
		return !selection.covers(f.Path) && !selection.covers(f.OldPath)
	})
	rules, err := s.rulesOf(ctx, base)
	if err != nil {
		return Change{}, err
	}
	defer rules.discard()
	var paths []string
	for _, f := range files {
		paths = append(paths, f.Path, f.formerPath())
	}
	attributes, err := rules.attributes(ctx, paths)
	if err != nil {
		return Change{}, err
	}
	var change Change
	for _, f := range files {
		change.add(changedFile{f, attributes[f.formerPath()], attributes[f.Path]}, selection)
	}
	missing, err := s.missingFrom(ctx, snapshot, rules, selection)
	change.Unreadable = append(change.Unreadable, missing...)
	return change, err
}

func (c *Change) add(f changedFile, selection Selection) {
	if reason := f.whyExcluded(selection); reason != "" {
		c.Excluded = append(c.Excluded, run.Omission{Path: f.Path, Reason: reason})
		return
	}
	problem := f.whyUnreadable()
	if problem != "" {
		c.Unreadable = append(c.Unreadable, run.Omission{Path: f.Path, Reason: problem})
	}
	if problem != "" && f.after.opaque() {
		c.Excluded = append(c.Excluded, run.Omission{Path: f.Path, Reason: string(f.after.kind)})
		return
	}
	c.Files = append(c.Files, f.FileDiff)
}

// missingFrom lists the work in the user's checkout that the snapshot lacks.
func (s Source) missingFrom(
	ctx context.Context, snapshot run.Snapshot, rules baseRules, selection Selection,
) ([]run.Omission, error) {
	if !snapshot.OfWorkingTree() {
		return nil, nil
	}
	missing := slices.DeleteFunc(slices.Clone(snapshot.Omitted), func(o run.Omission) bool {
		isWorktree := o.Reason == reasonNested && s.Owns(ctx, filepath.Join(s.Root, o.Path))
		return o.Reason == reasonCleanSubmodule || isWorktree
	})
	hidden, err := s.hiddenSource(ctx, rules, selection.Own)
	for _, file := range hidden {
		missing = append(missing, run.Omission{Path: file, Reason: reasonHidden})
	}
	return slices.DeleteFunc(missing, func(o run.Omission) bool {
		file := strings.TrimSuffix(o.Path, "/")
		holdsScope := slices.ContainsFunc(selection.Only, func(glob string) bool { return strings.HasPrefix(glob, file+"/") })
		return !selection.covers(file) && !holdsScope || pathglob.Matches(selection.Exclude, file)
	}), err
}

// changedFile is a change with what the base says of its former path and of its present one.
type changedFile struct {
	FileDiff
	was, is attributes
}

// whyExcluded says why the file need not be reviewed, if the base gives a reason.
// A renamed file needs that reason under both names.
func (f *changedFile) whyExcluded(selection Selection) string {
	switch {
	case pathglob.Matches(selection.Exclude, f.Path) && pathglob.Matches(selection.Exclude, f.formerPath()):
		return ReasonConfigured
	case f.changesType(), !f.before.regular() && !f.after.regular():
		return ""
	case f.expectedBinary():
		return ReasonBinary
	case selection.Generated:
		return ""
	case f.lockfile():
		return ReasonLockfile
	case f.generated():
		return ReasonGenerated
	default:
		return ""
	}
}

func (f *changedFile) expectedBinary() bool {
	if !f.after.exists() {
		return f.before.kind == kindBinary
	}
	stays := f.before.kind == kindBinary && f.OldPath == "" && f.before.mode == f.after.mode
	return f.after.kind == kindBinary && (stays || f.was.binary && f.is.binary || f.asset())
}

// asset is true of media and data. It excludes only content that is not text.
func (f *changedFile) asset() bool {
	return isAsset(f.Path) && isAsset(f.formerPath()) && f.after.mode != executableMode
}

func (f *changedFile) lockfile() bool {
	return isLockfile(f.Path) && isLockfile(f.formerPath()) && (f.before.exists() || f.after.locks)
}

func (f *changedFile) generated() bool {
	named := pathglob.Matches(generatedNames, f.Path) && pathglob.Matches(generatedNames, f.formerPath())
	marked := f.before.marked && (f.after.marked || !f.after.exists())
	return f.was.generated && f.is.generated || f.before.exists() && named || marked
}

// whyUnreadable is empty if the patch shows all that the file has gained.
func (f *changedFile) whyUnreadable() string {
	switch {
	case f.before.id == f.after.id:
		return ""
	case f.after.mode == gitlinkMode:
		return reasonSubmodule
	case f.after.kind == kindBinary:
		return reasonNewBinary
	case f.after.kind == kindTooLarge:
		return string(kindTooLarge)
	case f.after.pointer && !f.before.pointer && !f.is.lfs && !f.asset():
		return reasonPointer
	default:
		return ""
	}
}
