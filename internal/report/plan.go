package report

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"

	"github.com/synod/synod/internal/build"
	"github.com/synod/synod/internal/run"
	"github.com/synod/synod/internal/text"
)

// plan is also the approval view, so it shows every command whole.
func (d *document) plan(id string, p *build.PlanRecord) {
	d.add("## Plan")
	for i, option := range p.Options {
		mark := ""
		switch {
		case p.Approval != nil && p.Approval.Option != option.ID:
			continue
		case p.Approval != nil:
			mark = " (approved)"
		case len(p.Options) > 1 && (option.ID == p.Recommended || p.Recommended == "" && i == 0):
			mark = " (recommended)"
		}
		d.add("### " + inline(strings.TrimSuffix("Option "+option.ID+": "+option.Title, ": ")) + mark)
		d.add(prose(option.Tradeoffs))
		for _, stage := range option.Stages {
			d.plannedStage(stage)
			d.willKeep(p, option.ID, stage.ID)
		}
		if written := option.PullRequest; written != (build.PullText{}) {
			d.add(strings.TrimSpace("**Pull request:** "+inline(written.Title)), prose(written.Description))
		}
	}
	if len(p.Commands) > 0 {
		d.add("### Commands that run for every stage", commands(p.Commands))
	}
	d.list("### Rules that hold for every stage", bullets(run.RuleCriteria(p.Rules), criterionLine))
	d.list("### Objections that stand", bullets(p.Objections, raised))
	d.list("### Warnings", bullets(p.Warnings, inline))
	if p.Approval != nil {
		d.add("Approved with the SHA-256 " + code(p.Approval.Digest) + ".")
	} else if p.File != "" {
		d.add(fmt.Sprintf("Go on with %s or %s. You can edit %s first.",
			code("synod approve "+id+" [--option ID]"), code("synod reject "+id+" REASON"), code(p.File)))
	}
}

func (d *document) plannedStage(stage build.Stage) {
	after := ":"
	if len(stage.DependsOn) > 0 {
		after = ", after " + inline(strings.Join(stage.DependsOn, " and ")+":")
	}
	d.add(fmt.Sprintf("**Stage** %s%s %s", code(stage.ID), after, inline(cmp.Or(stage.Title, stage.ID))),
		prose(stage.Goal),
		"It may change "+code(strings.Join(stage.Paths, "  "))+".",
		bullets(stage.Rules(), criterionLine))
	if stage.ProofExemption != "" {
		d.add("It is exempt from " + code("--require-proof") + ": " + inline(stage.ProofExemption))
	}
	if len(stage.Checks) > 0 {
		d.add(commands(stage.Checks))
	}
}

func criterionLine(r run.Rule) string { return code(r.ID) + " " + inline(r.Text) }

// commands shows in quotes one that holds characters which a screen would hide.
func commands(list []string) string {
	lines := make([]string, len(list))
	for i, command := range list {
		if text.Safe(command) != command {
			command = strconv.Quote(command)
		}
		lines[i] = "$ " + command
	}
	return codeBlock(strings.Join(lines, "\n"))
}
