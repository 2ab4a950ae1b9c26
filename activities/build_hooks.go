package activities

import (
	"context"
	"path/filepath"
	"slices"

	"github.com/kballard/go-shellquote"

	"github.com/synod/synod/internal/build"
	"github.com/synod/synod/internal/build/acceptance"
	"github.com/synod/synod/internal/pathglob"
	"github.com/synod/synod/internal/workspace"
)

func hookChecks(dir, commit string, frozen []string) []build.Check {
	var checks []build.Check
	for _, hook := range workspace.Hooks(dir) {
		command := shellquote.Join(hook)
		if filepath.Base(hook) == workspace.MessageHook {
			const file = ` "$SYNOD_SCRATCH/message"`
			command = "git show --no-patch --format=%B " + commit + " >" + file + " && " + command + file
		}
		name := build.HookPrefix + filepath.Base(hook)
		checks = append(checks, build.Check{Name: name, Run: command, Hook: true, Frozen: frozen})
	}
	return checks
}

// hookEdits finds what the hook that has just run did to the files. If keep is set, it makes a commit that has
// those edits, to replace the step's. It gives nil if the hook changed nothing.
func (s *step) hookEdits(ctx context.Context, hook build.Check, keep bool) (*build.Rewrite, error) {
	tree, edited, err := s.checkout.HookEdits(ctx, s.setup.Include)
	if err != nil || len(edited) == 0 {
		return nil, err
	}
	rewrite := &build.Rewrite{Paths: firstPaths(edited)}
	protected := func(path string) bool {
		return pathglob.Matches(s.spec.Build.Protect, path) || acceptance.Touches(hook.Frozen, path)
	}
	allowed := slices.DeleteFunc(slices.Clone(edited), protected)
	if !keep || len(allowed) == 0 {
		return rewrite, nil
	}
	tree, err = s.checkout.Narrow(ctx, s.Commit, tree, allowed)
	if err != nil {
		return nil, err
	}
	if s.source.SameTree(ctx, s.Base, tree) { // it has undone all the work
		return rewrite, nil
	}
	message, err := s.source.Message(ctx, s.Commit)
	if err != nil {
		return nil, err
	}
	rewrite.Paths = firstPaths(allowed)
	rewrite.Tree = tree
	rewrite.Commit, err = s.commit(ctx, tree, message, s.Base)
	return rewrite, err
}
