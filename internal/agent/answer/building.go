package answer

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/synod/synod/internal/agent"
	"github.com/synod/synod/internal/build"
	"github.com/synod/synod/internal/run"
	"github.com/synod/synod/internal/supervise"
	"github.com/synod/synod/internal/text"
)

const executorsSummary = "For the user: what you did, what you left undone and why, and anything that they must be warned of."

// building gives the fields of the answers that plan, build and verify.
func building(kind run.Kind) []shape {
	var fields []shape
	summary := "What you did and what you conclude."
	switch kind {
	case run.KindPlan:
		fields = []shape{
			list("options", "One way to do it, or up to three that really differ.", object(
				str("id", "A short word."), str("title", ""), loosely(str("tradeoffs", "What it gains and costs beside the others.")),
				list("stages", "", object(
					str("id", "A short word: letters, digits, - and _."), str("title", "The subject of its commit."),
					str("goal", "What to do, for an agent that has not seen your reasoning."),
					texts("dependsOn", "The ids of the stages whose work it needs."),
					texts("paths", "Globs of the files that it may change, tests included."),
					texts("checks", "Shell commands that prove it, beside the project's own checks."),
					texts("criteria", "Statements that a reader of the code can check, one outcome each."),
				)),
			)),
			str("recommended", "The id of the option that you would take."), questions(),
		}
	case run.KindAttack:
		fields = []shape{findings(nil)}
	case run.KindExecute:
		summary = executorsSummary
		fields = []shape{
			list("outOfPlan", "Each file that you changed outside the stage's paths.", object(must(str("path", "")), str("reason", "Why it had to change."))),
			loosely(texts("carry", "What the stages that build on this one need to know.")),
			str("commitMessage", "Empty, unless a commit hook has asked for another message."),
			questions(), {name: "done", kind: typeBoolean},
		}
	default:
		fields = []shape{assessments("criteria", "One entry for each criterion."), findings(nil)}
	}
	return append(fields, must(str("summary", summary)))
}

func (r *reader) readBuilding(kind run.Kind, top members, answer *agent.Answer) {
	answer.Criteria, answer.Carry = each(r, top, "criteria", r.assessment), r.looseList(top, "carry")
	answer.Message = strings.TrimSpace(pick[string](r, top, "commitMessage"))
	answer.OutOfPlan = each(r, top, "outOfPlan", func(m members) build.OutOfPlanChange {
		return build.OutOfPlanChange{Path: pick[string](r, m, "path"), Reason: strings.TrimSpace(pick[string](r, m, "reason"))}
	})
	if kind != run.KindPlan {
		return
	}
	answer.Plan = &build.Plan{Summary: answer.Summary, Recommended: pick[string](r, top, "recommended")}
	for i, m := range pick[[]members](r, top, "options") {
		answer.Plan.Options = append(answer.Plan.Options, build.Option{
			ID: cmp.Or(pick[string](r, m, "id"), fmt.Sprint(i+1)), Title: pick[string](r, m, "title"),
			Tradeoffs: strings.Join(r.looseList(m, "tradeoffs"), "\n"), Stages: pick[[]build.Stage](r, m, "stages"),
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

// supervised gives the fields of a turn's answer and of an audit's.
func supervised(kind run.Kind) []shape {
	summary := must(str("summary", "What you did and what you conclude."))
	if kind == run.KindVerify {
		return []shape{assessments("criteria", "One entry for each criterion."), findings(nil, str("id", "The id of the earlier finding that this repeats, or empty.")), summary}
	}
	return []shape{
		list("disputes", "The auditor's findings that are wrong.", object(
			must(str("id", "")), str("reason", ""), evidence("evidence", "Quotes that show it. A dispute without one is ignored."),
		)),
		list("ruledOut", "What you tried in this turn that cannot work, so that nobody tries it again.", object(
			must(str("approach", "In one line.")), str("reason", "What you saw."), evidence("evidence", "Quotes of the code that it depends on."),
		)),
		loosely(texts("carry", "What a later turn must not forget.")),
		str("commitMessage", "A message for all the work so far, or empty to keep the last."),
		questions(), must(str("summary", executorsSummary)),
		{name: "done", kind: typeBoolean, about: "True only if you believe that every criterion is met."},
	}
}

func (r *reader) readTurn(top members, answer *agent.Answer) {
	answer.Done, answer.Disputes = pick[bool](r, top, "done"), each(r, top, "disputes", r.opinion)
	answer.RuledOut = each(r, top, "ruledOut", func(m members) supervise.DeadEnd {
		return supervise.DeadEnd{Approach: text.Line(pick[string](r, m, "approach")), Reason: pick[string](r, m, "reason"), Evidence: r.evidence(m, "evidence")}
	})
}

// advice makes a question of the advice to ask.
func (r *reader) advice(top members) agent.Answer {
	answer := agent.Answer{Advice: pick[supervise.Advice](r, top, "verdict"), Summary: strings.TrimSpace(pick[string](r, top, "reason"))}
	if answer.Advice == supervise.AdviseAsk {
		// An opinion gets no turn to repair, so a long question is clipped. The summary has all of it.
		words := text.Clip(answer.Summary, run.MaxQuestionSize/utf8.UTFMax)
		answer.Questions = []run.Question{{Text: cmp.Or(words, "How is the work to go on?"), Blocking: true}}
	}
	return answer
}
