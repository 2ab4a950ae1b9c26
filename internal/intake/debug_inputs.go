package intake

import (
	"cmp"
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/synod/synod/internal/excerpt"
	"github.com/synod/synod/internal/reproduce"
	"github.com/synod/synod/internal/run"
	"github.com/synod/synod/internal/store"
	"github.com/synod/synod/internal/text"
	"github.com/synod/synod/internal/workspace"
)

// The inputs that a failing command brings. Agents quote them under these names.
const (
	outputInput    = "command output"
	bisectionInput = "bisection"
	commitsInput   = "recent commits"
	diffInput      = "branch diff"
)

const (
	// maxDebugInput is how much of each a prompt holds, so that all four fit.
	maxDebugInput    = 24 << 10
	maxReportedDiff  = 8 << 10
	maxRecentCommits = 20
	maxListedFiles   = 100
)

// replacesInput reports whether an input of the task's earlier runs is about an earlier failing command.
func (d *draft) replacesInput(name string) bool {
	return d.Failing != nil && slices.Contains([]string{outputInput, bisectionInput, commitsInput, diffInput}, name)
}

// addDebugInput shortens only what is masked already, since a part of a secret would not be recognised.
func (d *draft) addDebugInput(name, content string, shorten func(string, int) string) (run.Document, error) {
	if err := d.freeze(store.InputsDir, &d.spec.Inputs, Input{name, text.Held(content)}); err != nil {
		return run.Document{}, err
	}
	input := d.spec.Inputs[len(d.spec.Inputs)-1]
	masked, err := d.folder.Get(input.File)
	if err != nil || len(masked) <= maxDebugInput {
		return input, err
	}
	return input, d.keepExcerpt(input, shorten(string(masked), maxDebugInput))
}

func (d *draft) addOutput(outcome reproduce.Outcome, ending string) error {
	where := "the repository's root"
	if dir, _ := filepath.Rel(d.Source.Root, d.Failing.Command.Dir); dir != "." {
		where = dir
	}
	content := fmt.Sprintf("This is the failure to explain. The command was run in %s, and %s.\n\n$ %s\n%s",
		where, ending, d.spec.Debug.Command, cmp.Or(outcome.Output, "(It printed nothing.)\n"))
	_, err := d.addDebugInput(outputInput, content, excerpt.Of)
	return err
}

func (d *draft) addRecentCommits(ctx context.Context) error {
	if d.spec.Snapshot.Head == "" {
		return nil
	}
	commits, err := d.Source.Recent(ctx, d.spec.Snapshot.Head, maxRecentCommits)
	if err != nil {
		return err
	}
	content := "The latest commit comes first. Under each are the files that it changed.\n\n" + strings.Join(commits, "\n")
	_, err = d.addDebugInput(commitsInput, text.Safe(content)+"\n", excerpt.Start)
	return err
}

// addBranchDiff adds what a review of the branch would see, and names the files that a review leaves out.
func (d *draft) addBranchDiff(ctx context.Context) error {
	base, baseName, err := d.Source.Base(ctx, "", d.spec.Snapshot.Head)
	if err != nil {
		d.note("The agents get only the diff of the uncommitted work, not of the branch: %s.", err)
		base, baseName = d.spec.Snapshot.Head, "HEAD"
	}
	exclude, err := d.exclusions(ctx, base)
	if err != nil {
		return err
	}
	change, err := d.Source.Diff(ctx, base, d.spec.Snapshot, workspace.Selection{Exclude: exclude, Own: d.Home.Dir})
	omitted := slices.Concat(change.Excluded, change.Unreadable)
	if err != nil || len(change.Files)+len(omitted) == 0 {
		return err
	}
	content := fmt.Sprintf("The change from %s (%.10s) to the code that failed.\n", baseName, base)
	if len(omitted) > 0 {
		content += "These changed too, and are not shown: " + withReasons(omitted) + ".\n"
	}
	_, err = d.addDebugInput(diffInput, content+"\n"+diffText(change.Files), excerpt.Start)
	return err
}

func (d *draft) addBisection(ctx context.Context, b *run.Bisection) error {
	content := fmt.Sprintf("synod ran `git bisect` with the command, from the good commit %.10s.\n", b.Good)
	content += b.Summary() + "\n"
	if b.Commit == "" {
		_, err := d.addDebugInput(bisectionInput, content, excerpt.Start)
		return err
	}
	content += "The failure began there. Its cause may be that change, or older code which the change has exposed.\n"
	if b.Outcome == run.BisectFound {
		message, err := d.Source.Message(ctx, b.Commit)
		if err != nil {
			return err
		}
		message = d.secrets.Known.Text(strings.TrimSpace(text.Safe(credit.ReplaceAllString(message, ""))))
		content += fmt.Sprintf("\ncommit %s\n%s\n", b.Commit, text.Clip(message, maxMessageLength))
	}
	files, err := d.Source.FileDiffs(ctx, b.Commit+"^", b.Commit)
	if err != nil {
		return err
	}
	diff := diffText(files)
	content += "\nIts diff, against its first parent:\n\n" + diff
	input, err := d.addDebugInput(bisectionInput, content, excerpt.Start)
	if err != nil {
		return err
	}
	b.Diff = excerpt.Start(d.secrets.Known.Text(text.Uncoloured(diff)), maxReportedDiff)
	b.File = input.File.Path
	return nil
}

// diffText starts a long diff with a list of its files, and then has the smallest first, so that its start shows most.
func diffText(files []workspace.FileDiff) string {
	var names, patches []string
	size := 0
	for _, file := range files {
		names = append(names, file.Path)
		patches = append(patches, file.Patch)
		size += len(file.Patch)
	}
	if size <= maxReportedDiff {
		return strings.Join(patches, "")
	}
	slices.SortStableFunc(patches, func(a, b string) int { return cmp.Compare(len(a), len(b)) })
	return "Changed files: " + text.Capped(names, maxListedFiles) + "\n\n" + strings.Join(patches, "")
}
