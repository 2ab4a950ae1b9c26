package intake

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/synod/synod/internal/agent/provider"
	"github.com/synod/synod/internal/fault"
	"github.com/synod/synod/internal/proc"
	"github.com/synod/synod/internal/store"
	"github.com/synod/synod/internal/text"
	"github.com/synod/synod/internal/workspace"
)

// Conversations lists those that the user has had in any worktree of the repository, the latest first.
func Conversations(ctx context.Context, source workspace.Source, shell proc.Environment) []provider.Conversation {
	ours := map[string]bool{}
	return conversations(shell, func(dir string) bool {
		if _, known := ours[dir]; !known {
			ours[dir] = source.Owns(ctx, dir)
		}
		return ours[dir]
	})
}

func conversations(shell proc.Environment, wanted func(dir string) bool) (all []provider.Conversation) {
	for _, name := range provider.Vendors {
		all = append(all, provider.Conversations(name, shell, wanted)...)
	}
	slices.SortStableFunc(all, func(a, b provider.Conversation) int { return b.UpdatedAt.Compare(a.UpdatedAt) })
	return all
}

// Adoptable resolves an id, the start of one or `last` to a conversation that can be forked here.
func Adoptable(
	ctx context.Context, source workspace.Source, shell proc.Environment, id string,
) (*provider.Conversation, error) {
	all := Conversations(ctx, source, shell)
	if id == store.LastRun {
		all = all[:min(len(all), 1)]
	} else {
		all = slices.DeleteFunc(all, func(c provider.Conversation) bool { return !strings.HasPrefix(c.ID, id) })
	}
	switch {
	case len(all) > 1:
		return nil, fault.Usage("%q is the start of %d conversations' ids", id, len(all)).Next("give more of the id")
	case len(all) == 1 && all[0].MidTurn:
		return nil, fault.Usage("the conversation %s is in the middle of a turn", all[0].ID).
			Next("let that end, or interrupt it in %s", all[0].Provider)
	case len(all) == 1:
		return &all[0], nil
	}
	for _, name := range provider.Vendors {
		adapter, _ := provider.Lookup(name)
		if foreign, found := provider.Recall(adapter, shell, id); found {
			return nil, fault.Usage("the conversation %s is from another repository, in %s", id, foreign.Dir).
				Next("adopt it there")
		}
	}
	return nil, fault.Usage("this repository has no conversation %q", id).Next("see `synod conversations`")
}

// Objective makes one from the user's prompts in an adopted conversation, since the auditor does not see those.
func Objective(c *provider.Conversation) string {
	const mostPrompts, mostEach = 20, 4000
	prompts := c.Prompts
	if len(prompts) == 1 {
		return text.Clip(prompts[0], mostPrompts*mostEach/2)
	}
	if len(prompts) > mostPrompts {
		prompts = slices.Concat(prompts[:1], prompts[len(prompts)-mostPrompts+1:])
	}
	lines := []string{"Finish what the user has asked for; a later request outweighs an earlier one."}
	for i, prompt := range prompts {
		lines = append(lines, fmt.Sprintf("%d. %s", i+1, text.Clip(prompt, mostEach/2)))
	}
	return strings.Join(lines, "\n\n")
}
