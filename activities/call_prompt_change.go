package activities

import (
	"context"
	"fmt"
	"path/filepath"

	"github.com/synod/synod/internal/agent/prompt"
	"github.com/synod/synod/internal/run"
	"github.com/synod/synod/internal/store"
	"github.com/synod/synod/internal/text"
	"github.com/synod/synod/internal/workspace"
)

// The files in a seat's scratch folder that hold the diffs which do not fit in its prompt.
const (
	overflowFile         = "change-overflow.diff"
	numberedOverflowFile = "change-overflow.numbered.diff"
)

// diffPart is the number of the further part of a large diff that the call examines, or else 0.
func (c *call) diffPart() int {
	if c.Key.Kind != run.KindInitial {
		return 0
	}
	return c.Key.Batch
}

func (c *call) addChange(data *prompt.Data) error {
	change := c.spec.Change
	if change == nil {
		return nil
	}
	shown, rest := change.Inline, change.Overflow
	if part := c.diffPart(); part > 0 {
		shown, rest = change.Parts[part-1], run.Ref{}
	}
	diff, err := c.folder.Get(shown)
	if err != nil {
		return err
	}
	data.Intent = c.spec.Intent
	data.Change = &prompt.Change{Tagged: c.spec.Snapshot.Head != ""}
	for _, omitted := range change.Excluded {
		data.Change.Excluded = append(data.Change.Excluded, omitted.Path+" ("+omitted.Reason+")")
	}
	data.Change.Divided = c.Key.Kind == run.KindInitial && len(change.Parts) > 0
	for _, file := range change.Files {
		hasOwnCall := data.Change.Divided && file.Part > 0
		if file.Overflow && rest.Path != "" && !hasOwnCall {
			data.Change.Overflow = append(data.Change.Overflow, file.Path)
		}
	}
	if change.Since != nil {
		data.Change.Incremental = true
		data.Change.Others = reviewedBefore(change)
	}
	var overflow []byte
	if len(data.Change.Overflow) > 0 {
		overflow, err = c.folder.Get(rest)
	}
	if err != nil {
		return err
	}
	return c.addDiff(data.Change, string(diff), string(overflow))
}

// reviewedBefore names the changed files that a review with --since does not show again.
func reviewedBefore(change *run.Change) []string {
	const most = 100
	shown := map[string]bool{}
	for _, file := range change.Since.Files {
		shown[file.Path] = true
	}
	var paths []string
	for _, file := range change.Files {
		if !shown[file.Path] {
			paths = append(paths, file.Path)
		}
	}
	if len(paths) > most {
		return append(paths[:most], fmt.Sprintf("(and %d more)", len(paths)-most))
	}
	return paths
}

// addWork shows a verifier the diff that it is to judge.
func (c *call) addWork(ctx context.Context, data *prompt.Data) error {
	if !c.aboutWork() {
		return nil
	}
	files, err := c.source.FileDiffs(ctx, c.Base, c.Commit)
	if err != nil {
		return err
	}
	inline, overflow := workspace.Split(files)
	data.Change = &prompt.Change{Tagged: true}
	for _, file := range files {
		if file.Overflow {
			data.Change.Overflow = append(data.Change.Overflow, file.Path)
		}
	}
	return c.addDiff(data.Change, inline, overflow)
}

// addDiff gives a change its diff, with line numbers and, for the templates that read that, without.
// The part that does not fit in the prompt goes into the seat's scratch folder.
func (c *call) addDiff(change *prompt.Change, inline, overflow string) error {
	secrets := c.folder.Secrets()
	change.Diff = inline
	change.NumberedDiff = text.NumberDiff(secrets.Text(inline))
	if overflow == "" {
		return nil
	}
	overflow = secrets.Text(overflow)
	change.OverflowFile = filepath.Join(c.scratch(), overflowFile)
	if err := store.Write(change.OverflowFile, []byte(overflow)); err != nil {
		return err
	}
	change.NumberedOverflowFile = filepath.Join(c.scratch(), numberedOverflowFile)
	return store.Write(change.NumberedOverflowFile, []byte(text.NumberDiff(overflow)))
}

// addBaseFiles gives a reader that cannot run git the changed files as they were before.
func (c *call) addBaseFiles(ctx context.Context, data *prompt.Data) error {
	hasBase := data.Change != nil && data.Change.Tagged
	if !hasBase || data.Commands != run.CommandsNone || c.Key.Kind.Access() != run.AccessRead {
		return nil
	}
	data.Change.BaseDir = filepath.Join(c.scratch(), workspace.BaseTag)
	return c.source.WriteBaseFiles(ctx, c.Base, c.Commit, data.Change.BaseDir)
}
