package activities

import (
	"slices"
	"strings"

	"github.com/synod/synod/internal/agent"
	"github.com/synod/synod/internal/agent/answer"
	"github.com/synod/synod/internal/agent/provider"
	"github.com/synod/synod/internal/run"
	"github.com/synod/synod/internal/store"
)

// refusedAnswer says why an answer cannot be used.
type refusedAnswer struct {
	cause error
	// objected means that it, or the answer that it was to repair, plainly holds something against the work.
	objected bool
}

// parse reads what the agent said. Its error is synod's own trouble, not the agent's.
func (c *call) parse(form answer.Form, input agent.CallInput) (agent.Answer, *refusedAnswer, error) {
	said, err := c.answerText()
	if err != nil {
		return agent.Answer{}, nil, err
	}
	var before provider.Transcript
	if c.Reason == agent.AfterInvalidAnswer {
		form = form.AfterRepair()
		before, err = store.ReadOptional[provider.Transcript](c.before(store.ResultFile))
	}
	if err != nil {
		return agent.Answer{}, nil, err
	}
	parsed, cause := form.Parse(said)
	if cause == nil {
		answer.FitIDs(&parsed, answer.AskedIDs(c.spec, input))
		cause = c.strayIDs(parsed, input)
	}
	if cause == nil {
		cause = form.CheckRepair(before.Text, parsed)
	}
	if cause != nil {
		return agent.Answer{}, &refusedAnswer{cause, form.Objects(said) || form.Objects(before.Text)}, nil
	}
	return parsed, nil, nil
}

// answerText is what the agent said, without the paths of the seat's own folders, which would give its author away.
func (c *call) answerText() (string, error) {
	transcript, err := store.ReadJSON[provider.Transcript](c.file(store.ResultFile))
	if err != nil {
		return "", err
	}
	checkout, err := c.checkout()
	if err != nil {
		return "", err
	}
	scrub := strings.NewReplacer(checkout.Work()+"/", "", checkout.Work(), ".", c.scratch()+"/", "")
	return scrub.Replace(transcript.Text), nil
}

// strayIDs is the reason for a repair turn if verdicts came under wrong ids. After such a turn, the others still count.
func (c *call) strayIDs(parsed agent.Answer, input agent.CallInput) error {
	if c.Reason == agent.AfterInvalidAnswer || c.Reason == agent.AfterMissingQuotes {
		return nil
	}
	return answer.StrayIDs(c.Key.Kind, parsed, input)
}

// keepKnown drops ids that the call was not asked about, and all but one verdict of each.
func keepKnown(parsed *agent.Answer, input agent.CallInput) {
	asked := map[string]bool{}
	for _, id := range slices.Concat(answer.FindingIDs(input), answer.CriterionIDs(input)) {
		asked[id] = true
	}
	for i, finding := range parsed.Findings {
		if !asked[finding.Corrects] {
			parsed.Findings[i].Corrects = ""
		}
	}
	take := func(id string) bool {
		defer delete(asked, id)
		return asked[id]
	}
	for i, group := range parsed.Groups {
		parsed.Groups[i] = slices.DeleteFunc(group, func(id string) bool { return !take(id) })
	}
	parsed.Groups = slices.DeleteFunc(parsed.Groups, func(group []string) bool { return len(group) < 2 })
	parsed.Votes = keepLast(parsed.Votes, func(vote run.Opinion) bool { return take(vote.ID) })
	parsed.Criteria = keepLast(answer.Harshest(parsed.Criteria), func(a run.Assessment) bool { return take(a.ID) })
	parsed.Rules = answer.Harshest(parsed.Rules)
	resolved := map[string]bool{}
	parsed.Resolved = keepLast(parsed.Resolved, func(opinion run.Opinion) bool {
		again := resolved[opinion.ID]
		resolved[opinion.ID] = true
		return !again
	})
}

// keepLast offers the items to take from the last to the first.
func keepLast[T any](items []T, take func(T) bool) []T {
	slices.Reverse(items)
	items = slices.DeleteFunc(items, func(item T) bool { return !take(item) })
	slices.Reverse(items)
	return items
}
