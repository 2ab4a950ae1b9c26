package answer

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/synod/synod/internal/agent"
	"github.com/synod/synod/internal/build"
	"github.com/synod/synod/internal/run"
)

const executorsSummary = "For the user: what you did, what you left undone and why, " +
	"and anything that they must be warned of."

// building gives the fields of the answers that plan, build and verify.
func building(policy run.Policy, kind run.Kind) []shape {
	var fields []shape
	summary := "What you did and what you conclude."
	switch kind {
	case run.KindPlan:
		fields = []shape{
			list("options", "One way to do it, or up to three that really differ.", object(
				str("id", "A short word."), str("title", ""),
				loosely(str("tradeoffs", "What it gains and costs beside the others.")),
				list("stages", "", object(stageFields(policy)...)),
				pullText("For the pull request that has all of this option's stages."),
			)),
			str("recommended", "The id of the option that you would take."), questions(),
		}
	case run.KindAttack:
		fields = []shape{findings(nil)}
	case run.KindExecute:
		summary = executorsSummary
		fields = []shape{
			list("outOfPlan", "Each file that you changed outside the stage's paths.", object(
				must(str("path", "")), str("reason", "Why it had to change."),
			)),
			loosely(texts("carry", "What the stages that build on this one need to know.")),
			str("commitMessage", "Empty, unless a commit hook has asked for another message."),
			questions(), {name: "done", kind: typeBoolean},
		}
	default:
		fields = []shape{assessments("criteria", "One entry for each criterion."), findings(nil)}
	}
	return append(fields, must(str("summary", summary)))
}

const pullTextKey = "pullRequest"

func pullText(about string) shape {
	written := object(
		str("title", "One line of at most 72 characters, worded like the project's commit subjects."),
		str("description", "For a reviewer who has not seen the brief: what changes, why, and what needs care. "+
			"Plain paragraphs or lists, with no headings, and no claim about test results."),
	)
	written.name, written.about = pullTextKey, about
	return written
}

func (r *reader) pullText(m members) build.PullText {
	written := pick[members](r, m, pullTextKey)
	return build.PullText{Title: textIfAny(written, "title"), Description: textIfAny(written, "description")}
}

func stageFields(policy run.Policy) []shape {
	fields := []shape{
		str("id", "A short word: letters, digits, - and _."), str("title", "The subject of its commit."),
		str("goal", "What to do, for an agent that has not seen your reasoning."),
		texts("dependsOn", "The ids of the stages whose work it needs."),
		texts("paths", "Globs of the files that it may change, tests included."),
		texts("checks", "Shell commands that prove it, beside the project's own checks."),
		texts("criteria", "Statements that a reader of the code can check, one outcome each."),
	}
	if policy.RequireProof {
		fields = append(fields, str("proofExemption", "Empty, or why no test could fail without this stage's work."))
	}
	return fields
}

// readStages takes a word such as "none" for no exemption, since a strict schema makes a model fill in every key.
func (r *reader) readStages(option members) []build.Stage {
	stages := pick[[]build.Stage](r, option, "stages")
	for i, stage := range stages {
		word := strings.ToLower(strings.Trim(stage.ProofExemption, " \t\r\n.-"))
		if slices.Contains([]string{"", "none", "no", "n/a", "na", "not applicable", "null", "false", "empty"}, word) {
			stages[i].ProofExemption = ""
		}
	}
	return stages
}

func (r *reader) readBuilding(kind run.Kind, top members, answer *agent.Answer) {
	answer.Criteria = each(r, top, "criteria", r.assessment)
	answer.Carry = r.looseList(top, "carry")
	answer.Message = strings.TrimSpace(pick[string](r, top, "commitMessage"))
	answer.OutOfPlan = each(r, top, "outOfPlan", func(m members) build.OutOfPlanChange {
		return build.OutOfPlanChange{
			Path:   pick[string](r, m, "path"),
			Reason: strings.TrimSpace(pick[string](r, m, "reason")),
		}
	})
	if kind != run.KindPlan {
		return
	}
	answer.Plan = &build.Plan{Summary: answer.Summary, Recommended: pick[string](r, top, "recommended")}
	for i, m := range pick[[]members](r, top, "options") {
		answer.Plan.Options = append(answer.Plan.Options, build.Option{
			ID: cmp.Or(pick[string](r, m, "id"), fmt.Sprint(i+1)), Title: pick[string](r, m, "title"),
			Tradeoffs: strings.Join(r.looseList(m, "tradeoffs"), "\n"), Stages: r.readStages(m),
			PullRequest: r.pullText(m),
		})
	}
}

// looseList reads a list of texts, or a single one.
func (r *reader) looseList(m members, key string) []string {
	items := []string{""}
	if json.Unmarshal(m[key], &items[0]) != nil {
		items = pick[[]string](r, m, key)
	}
	return slices.DeleteFunc(items, func(item string) bool { return strings.TrimSpace(item) == "" })
}
