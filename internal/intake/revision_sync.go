package intake

import (
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/kballard/go-shellquote"

	"github.com/synod/synod/internal/build"
	"github.com/synod/synod/internal/build/acceptance"
	"github.com/synod/synod/internal/fault"
	"github.com/synod/synod/internal/handoff"
	"github.com/synod/synod/internal/pathglob"
	"github.com/synod/synod/internal/text"
)

const (
	// anyMarker is an extended regular expression, for both grep and Go.
	anyMarker = `^(<{7,}|[|]{7,}|>{7,})([[:space:]]|$)|^={7}[[:space:]]*$`
	// maxConflicts keeps the merge within a prompt, and its check within a command line.
	maxConflicts = 200
	// These inputs are what each side did to the files that conflict.
	baseChangeInput   = "the base's change"
	branchChangeInput = "the branch's change"
)

var markerLine = regexp.MustCompile("(?m)" + anyMarker)

// mergeBase returns the commit on which the stages start. Under --sync that is the merge of the base.
func (r *reviser) mergeBase(ctx context.Context) (string, error) {
	start, base := r.revision.Start, r.route.BaseCommit
	if r.Source.Descends(ctx, start, base) {
		return start, nil
	}
	tree, conflicts, err := r.Source.MergeTrees(ctx, start, base)
	if err != nil {
		return "", err
	}
	if !r.Revision.Sync {
		if len(conflicts) > 0 {
			r.note("The branch conflicts with %s in %s. Unless this revision ends that, its push will need --sync.",
				r.route.Base, text.Capped(conflicts, 10))
		}
		return start, nil
	}
	sync := &handoff.Sync{
		Base: base, Conflicts: conflicts, Message: fmt.Sprintf("Merge branch '%s' into %s", r.route.Base, r.route.Branch),
	}
	sync.Fork, _ = r.Source.ForkPoint(ctx, start, base)
	r.revision.Sync = sync
	if len(conflicts) == 0 {
		sync.Commit, err = r.Source.Commit(ctx, tree, sync.Message, start, base)
		return sync.Commit, err
	}
	if err := r.takeConflicts(ctx); err != nil {
		return "", err
	}
	sync.Commit, err = r.Source.Draft(ctx, tree, start, base)
	return sync.Commit, err
}

// takeConflicts refuses those that no executor may resolve, and gives the agents what they need for the others.
func (r *reviser) takeConflicts(ctx context.Context) error {
	sync, buildSpec := r.revision.Sync, r.spec.Build
	byHand := fmt.Sprintf("merge %s into %s yourself, and push that", r.route.Base, r.route.Branch)
	if r.revision.Continues != "" {
		byHand = fmt.Sprintf("merge %s into %s yourself, and then sync again", r.route.Base, *r.previous.Branch)
	}
	if len(sync.Conflicts) > maxConflicts {
		return fault.Usage("the branch conflicts with %s in %d files, and an executor gets at most %d",
			r.route.Base, len(sync.Conflicts), maxConflicts).Next("%s", byHand)
	}
	frozenFiles := acceptance.Frozen(acceptance.Waived(buildSpec.FrozenTests, buildSpec.Start.Waivers, ""))
	protected := slices.DeleteFunc(slices.Clone(sync.Conflicts), func(path string) bool {
		return !pathglob.Matches(buildSpec.Protect, path) && !acceptance.Touches(frozenFiles, path)
	})
	if len(protected) > 0 {
		return fault.Usage("the branch conflicts with %s in %s, which no agent may change",
			r.route.Base, text.Capped(protected, 10)).Next("%s", byHand)
	}
	check, err := r.checkForMarkers(ctx)
	if err != nil {
		return err
	}
	buildSpec.Checks = append([]build.Check{check}, buildSpec.Checks...)
	if err := r.addSide(ctx, baseChangeInput, sync.Base); err != nil {
		return err
	}
	return r.addSide(ctx, branchChangeInput, r.revision.Start)
}

// addSide gives the agents what one side of the merge did to the files that conflict.
func (r *reviser) addSide(ctx context.Context, name, commit string) error {
	sync := r.revision.Sync
	files, err := r.Source.FileDiffs(ctx, sync.Fork, commit)
	if err != nil {
		return err
	}
	var patches strings.Builder
	for _, file := range files {
		if slices.Contains(sync.Conflicts, file.Path) || slices.Contains(sync.Conflicts, file.OldPath) {
			patches.WriteString(file.Patch)
		}
	}
	return r.addInput(name, patches.String())
}

// checkForMarkers is a check that, like a hook, proves nothing by passing. A file that had lines like markers before
// the merge is searched only for this merge's own, which name its commits.
func (r *reviser) checkForMarkers(ctx context.Context) (build.Check, error) {
	sync := r.revision.Sync
	ours, err := r.Source.Contents(ctx, r.revision.Start, sync.Conflicts)
	if err != nil {
		return build.Check{}, err
	}
	theirs, err := r.Source.Contents(ctx, sync.Base, sync.Conflicts)
	if err != nil {
		return build.Check{}, err
	}
	var plain, lookalike, searches []string
	for _, path := range sync.Conflicts {
		if markerLine.MatchString(ours[path]) || markerLine.MatchString(theirs[path]) {
			lookalike = append(lookalike, "./"+path)
		} else {
			plain = append(plain, "./"+path)
		}
	}
	search := func(pattern string, files []string) {
		if len(files) > 0 {
			searches = append(searches, "grep -asnHE '"+pattern+"' "+shellquote.Join(files...)+";")
		}
	}
	search(anyMarker, plain)
	ownMarker := fmt.Sprintf("^[<>]{7,} (%s|%s)", r.revision.Start, sync.Base)
	search(ownMarker, lookalike)
	searches = append(searches, "git grep -anE '"+ownMarker+"';") // a file may have been moved, or copied
	// The last grep decides, since the others fail for a file that the resolution has deleted.
	command := "! { " + strings.Join(searches, " ") + " } | grep -a ."
	return build.Check{Name: build.MarkersCheck, Run: command, Parallel: true, Hook: true}, nil
}

// syncStage answers for the merge: by resolving its conflicts, or by making the checks pass on it.
func (r *reviser) syncStage() build.Stage {
	stage := build.Stage{
		ID: r.stageID(syncKind), Title: "Make the branch work with " + r.route.Base, Paths: []string{"**"},
		Goal:           "Make the branch work together with " + r.route.Base + ", which has been merged into it.",
		ProofExemption: "it merges the base, and adds no behaviour",
	}
	r.addCriterion(&stage, r.keepsBase(), transient)
	sync := r.revision.Sync
	if sync == nil || len(sync.Conflicts) == 0 {
		return stage
	}
	sync.Stage = stage.ID
	stage.Title = "Merge " + r.route.Base
	stage.Goal = fmt.Sprintf("%s has been merged into the branch, and these files conflict: %q. Resolve each conflict "+
		"so that both sides' changes survive, and remove its markers. The first side is the branch, and the second the "+
		"base. A file without markers is binary, or was deleted or moved on one side: decide what it should be.",
		r.route.Base, sync.Conflicts)
	const resolved = "The conflicts in %q are resolved so that what each side changed there, which the inputs %q and %q " +
		"show, still takes effect. No side is simply dropped."
	r.addCriterion(&stage, fmt.Sprintf(resolved, sync.Conflicts, baseChangeInput, branchChangeInput), transient)
	return stage
}

func (r *reviser) keepsBase() string {
	return fmt.Sprintf("%s, as of commit %.10s, is merged into the work, and the work undoes none of its changes.",
		r.route.Base, r.route.BaseCommit)
}
