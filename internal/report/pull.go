package report

import (
	"cmp"
	"fmt"
	"strings"
	"unicode/utf8"

	"github.com/synod/synod/internal/build"
	"github.com/synod/synod/internal/handoff/forge"
	"github.com/synod/synod/internal/run/record"
	"github.com/synod/synod/internal/text"
)

// The caveats and the proofs each have their own part of forge.MaxBody, which no other text can take.
const (
	caveatsRoom = forge.MaxBody * 6 / 10
	proofsRoom  = forge.MaxBody * 2 / 10
	// bodyFrame is kept for the headings and the line that names the issue.
	bodyFrame = 500
)

// Proposal is a pull request's title, on the first line, and its body, which is set into the repository's template.
// It holds no command's output, which could hold a secret.
func Proposal(r *record.Record, template string) string {
	p := newProposal(r)
	caveats := p.fitted(proposal.caveats, caveatsRoom)
	proofs := p.fitted(proposal.proofs, proofsRoom)
	room := forge.MaxBody - bodyFrame - utf8.RuneCountInString(caveats+proofs)
	description := clip(p.description(), room*3/4)
	criteria := clip(p.metCriteria(), room-utf8.RuneCountInString(description))

	body := pullBody{
		description:  withoutQuickActions(joinBlocks(description, p.issueLine())),
		caveats:      withoutQuickActions(caveats),
		verification: withoutQuickActions(joinBlocks(proofs, criteria)),
	}
	return p.title() + "\n\n" + body.within(template) + "\n"
}

func joinBlocks(blocks ...string) string {
	var d document
	d.add(blocks...)
	return strings.TrimSpace(d.String())
}

// written is what the planner, the user or a supervised executor wrote for the pull request.
// It is about the whole work, so it does not count for a part.
func (p proposal) written() build.PullText {
	switch {
	case p.Supervision != nil:
		return p.Supervision.PullRequest
	case p.partial():
		return build.PullText{}
	default:
		return p.option.PullRequest
	}
}

func (p proposal) title() string {
	candidates := []string{p.written().Title}
	stages := strings.Join(p.stageTitles(), "; ")
	switch {
	case p.Supervision != nil:
		candidates = append(candidates, firstLine(p.Supervision.Contract.Objective))
	case len(p.stages) > 1 && !p.partial():
		candidates = append(candidates, firstLine(p.Brief), p.option.Title, stages)
	default:
		candidates = append(candidates, stages)
	}
	for _, candidate := range candidates {
		if title := plainTitle(p.local.hide(candidate)); title != "" {
			return title
		}
	}
	return plainTitle(p.Handoff.Branch)
}

func (p proposal) stageTitles() []string {
	titles := make([]string, len(p.stages))
	for i, stage := range p.stages {
		titles[i] = cmp.Or(stage.Title, stage.ID)
	}
	return titles
}

func (p proposal) description() string {
	written := p.prose(p.written().Description)
	if p.Supervision != nil {
		return cmp.Or(written, p.prose(p.Supervision.Contract.Objective))
	}
	var d document
	switch {
	case p.partial():
		d.add(p.partOfPlan())
	case written != "":
		d.add(written)
	case p.Plan != nil:
		d.add(cmp.Or(p.prose(p.Brief), p.prose(p.Plan.Summary)))
	}
	if len(p.stages) == 1 && written == "" {
		d.add(p.prose(p.goal(p.stages[0])))
	}
	if len(p.stages) > 1 {
		d.list("The work is in these steps:", bullets(p.stages, func(stage build.StageRecord) string {
			title := p.inline(cmp.Or(stage.Title, stage.ID))
			goal := p.inline(p.goal(stage))
			if written != "" || goal == "" {
				return title
			}
			return title + ": " + goal
		}))
	}
	return strings.TrimSpace(d.String())
}

func (p proposal) goal(stage build.StageRecord) string {
	planned, _ := p.option.Stage(stage.ID)
	return planned.Goal
}

func (p proposal) partOfPlan() string {
	sentence := fmt.Sprintf("This has %d of the %s of a larger change", len(p.stages), text.Count(len(p.Stages), "step"))
	whole := p.inline(cmp.Or(p.option.PullRequest.Title, firstLine(p.Brief)))
	if whole == "" {
		return sentence + "."
	}
	return sentence + ": " + whole
}

// issueLine is the only text that may close an issue: the one that the user gave with --issue.
func (p proposal) issueLine() string {
	switch {
	case p.Issue == 0:
		return ""
	case p.partial():
		return fmt.Sprintf("Part of #%d.", p.Issue)
	default:
		return fmt.Sprintf("Closes #%d.", p.Issue)
	}
}
