package intake

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/synod/synod/internal/fault"
	"github.com/synod/synod/internal/pathglob"
	"github.com/synod/synod/internal/run"
	"github.com/synod/synod/internal/workspace"
)

// takeSubject freezes the code that the run is about.
func (d *draft) takeSubject(ctx context.Context) (err error) {
	if err := d.refuseStrayFlags(); err != nil {
		return err
	}
	if d.spec.Builds() {
		return d.takeBuild(ctx)
	}
	for _, glob := range slices.Concat(d.Paths, d.Config.Exclude) {
		if !doublestar.ValidatePattern(glob) {
			return fault.Usage("%q is no valid glob", glob).Next("close its brackets, or put \\ before them")
		}
	}
	if err := d.takeProofTerms(); err != nil {
		return err
	}
	if err := d.takeSnapshot(ctx); err != nil {
		return err
	}
	if d.spec.Type.Subject == run.SubjectChange {
		err = d.takeChange(ctx)
	} else {
		err = d.checkScope(ctx)
	}
	if err != nil {
		return err
	}
	return d.takeGuidance(ctx)
}

func (d *draft) checkScope(ctx context.Context) error {
	if len(d.Paths) == 0 {
		return nil
	}
	files, err := d.Source.Files(ctx, d.spec.Snapshot.Commit)
	if err == nil && !slices.ContainsFunc(files, func(file string) bool { return pathglob.Matches(d.Paths, file) }) {
		return fault.Usage("no file matches %s", strings.Join(d.Paths, " or ")).Next("check the glob; ** crosses folders")
	}
	return err
}

func (d *draft) takeChange(ctx context.Context) error {
	base, baseName, err := d.findBase(ctx)
	if err != nil {
		return err
	}
	exclude, err := d.exclusions(ctx, base)
	if err != nil {
		return err
	}
	selection := workspace.Selection{Only: d.Paths, Exclude: exclude, Generated: d.Generated, Own: d.Home.Dir}
	change, err := d.Source.Diff(ctx, base, d.spec.Snapshot, selection)
	if err != nil {
		return err
	}
	d.spec.Change = &run.Change{Base: base, BaseName: baseName, Excluded: change.Excluded, Unreadable: change.Unreadable}
	if len(change.Files) == 0 {
		return d.emptyDiff(ctx)
	}
	if err := d.takeIntent(ctx); err != nil {
		return err
	}
	shown := change.Files
	if d.Since != "" {
		shown, err = d.narrowToNew(ctx, change.Files)
	}
	if err != nil {
		return err
	}
	inline, overflow := workspace.Split(shown)
	if err := d.freezeParts(workspace.Parts(shown)); err != nil {
		return err
	}
	d.listFiles(change.Files, shown)
	return d.freezeDiff(inline, overflow)
}

// listFiles lists the whole change, for which the gate answers. Each file whose diff is shown and fits in no prompt is
// in that list, so that the gate asks who has read it.
func (d *draft) listFiles(whole, shown []workspace.FileDiff) {
	change := d.spec.Change
	unlisted := map[string]run.ChangedFile{}
	for _, file := range shown {
		unlisted[file.Path] = file.ChangedFile
		if change.Since != nil {
			change.Since.Files = append(change.Since.Files, file.ChangedFile)
		}
	}
	for _, file := range whole {
		file.Overflow, file.Part = unlisted[file.Path].Overflow, unlisted[file.Path].Part
		delete(unlisted, file.Path)
		change.Files = append(change.Files, file.ChangedFile)
	}
	for _, file := range shown {
		if unlisted[file.Path].Overflow {
			change.Files = append(change.Files, run.ChangedFile{Path: file.Path, Overflow: true, Part: file.Part})
		}
	}
}

func (d *draft) freezeParts(parts []string) error {
	for i, part := range parts {
		ref, err := d.folder.Put(fmt.Sprintf("change-part-%d.diff", i+1), []byte(d.secrets.Known.Text(part)))
		if err != nil {
			return err
		}
		d.spec.Change.Parts = append(d.spec.Change.Parts, ref)
	}
	d.spec.Policy.Parts = len(parts)
	return nil
}

func (d *draft) freezeDiff(inline, overflow string) (err error) {
	d.spec.Change.Inline, err = d.folder.Put("change.diff", []byte(d.secrets.Known.Text(inline)))
	if err != nil || overflow == "" {
		return err
	}
	d.spec.Change.Overflow, err = d.folder.Put("change-overflow.diff", []byte(d.secrets.Known.Text(overflow)))
	return err
}
