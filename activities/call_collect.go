package activities

import (
	"context"
	"slices"
	"strconv"
	"strings"

	"github.com/synod/synod/internal/agent"
	"github.com/synod/synod/internal/agent/answer"
	"github.com/synod/synod/internal/analysis"
	"github.com/synod/synod/internal/build"
	"github.com/synod/synod/internal/build/acceptance"
	"github.com/synod/synod/internal/build/plan"
	"github.com/synod/synod/internal/run"
	"github.com/synod/synod/internal/secret"
	"github.com/synod/synod/internal/store"
)

// maxSpans bounds the quotes of one claim that go into the history; the answer's file has them all.
const maxSpans = 6

// Collect validates the agent's answer, looks up its quotes, and returns what the workflow decides by.
func (a *Activities) Collect(ctx context.Context, in agent.Call) (agent.Reply, error) {
	return withCall(ctx, a, in, func(c *call) (agent.Reply, error) {
		input, err := store.GetJSON[agent.CallInput](c.folder, c.Input)
		if err != nil {
			return agent.Reply{}, err
		}
		form := answer.For(c.spec, c.Key.Kind)
		parsed, refused, err := c.parse(form, input)
		if err != nil {
			return agent.Reply{}, err
		}
		if refused != nil {
			return agent.Reply{Invalid: true, Objected: refused.objected}, c.recordProblem(refused.cause.Error())
		}
		c.assignIDs(parsed.Findings, input)
		keepKnown(&parsed, input)
		if c.Key.Kind.Access() == run.AccessRead {
			err = c.checkQuotes(ctx, &parsed, input.Answers)
		}
		if err != nil {
			return agent.Reply{}, err
		}
		if err := secret.Within(c.folder.Secrets(), &parsed); err != nil { // the lines around a quote may hold one
			return agent.Reply{}, err
		}
		parsed, unquoted, err := c.completeQuotes(parsed, input)
		if err != nil {
			return agent.Reply{}, err
		}
		parsed = form.CutFindings(parsed) // the turn for quotes may have added some
		reply := c.reply(parsed)
		if len(parsed.WrongTests) > 0 {
			reply.Questions = append(reply.Questions, acceptance.Disputes(input.Acceptance, parsed.WrongTests)...)
		}
		reply.Unquoted = unquoted
		reply.Cut = parsed.Excess.Cut()
		if parsed.Plan != nil {
			if reply.Draft, err = store.PutByContent(c.folder, store.PlansDir, parsed.Plan); err != nil {
				return agent.Reply{}, err
			}
			reply.Problems = len(plan.Problems(*parsed.Plan))
		}
		reply.File, err = store.PutJSON(c.folder, store.CallFile(c.Key, store.AnswerFile), parsed)
		return reply, err
	})
}

// assignIDs gives each finding an id of synod's own. An auditor may keep that of the earlier finding it repeats, once.
func (c *call) assignIDs(findings []run.Statement, input agent.CallInput) {
	earlier := answer.FindingIDs(input)
	for i, finding := range findings {
		taken := slices.ContainsFunc(findings[:i], func(s run.Statement) bool { return s.ID == finding.ID })
		if taken || !slices.Contains(earlier, finding.ID) {
			findings[i].ID = run.ShortDigest(c.Run, c.Key.String(), strconv.Itoa(i))
		}
	}
}

// review counts a criterion as satisfied only if the quotes given for it, if any, are not all invented.
func (c *call) review(parsed agent.Answer) build.Review {
	review := build.Review{Call: c.Key}
	for _, a := range parsed.Criteria {
		switch {
		case a.Status == run.RuleFailed:
			review.Failed = append(review.Failed, a.ID)
		case a.Status == run.RuleSatisfied && !run.Invented(a.Evidence),
			a.Status == run.RuleNotApplicable && strings.HasPrefix(a.ID, run.RulePrefix) && strings.TrimSpace(a.Reason) != "":
			review.Satisfied = append(review.Satisfied, a.ID)
		case a.Status == run.RuleUnverified:
			review.Uncheckable = append(review.Uncheckable, a.ID)
		}
		if a.Status == run.RuleSatisfied && len(a.Evidence) == 0 {
			review.Unquoted = append(review.Unquoted, a.ID)
		}
	}
	for _, finding := range parsed.Findings {
		switch {
		case finding.Serious():
			review.Serious++
		case !run.Invented(finding.Evidence):
			review.Lesser++
		}
	}
	return review
}

func (c *call) reply(parsed agent.Answer) agent.Reply {
	reply := agent.Reply{Questions: parsed.Questions, Groups: parsed.Groups, Done: parsed.Done, Advice: parsed.Advice}
	if c.Key.Kind == run.KindVerify {
		return agent.Reply{Review: c.review(parsed)}
	}
	for _, finding := range parsed.Findings {
		reply.Claims = append(reply.Claims, analysis.Claim{
			ID: finding.ID, Worker: c.seat.Name, Severity: finding.Severity, HasRepro: finding.Repro != "",
			Length: len(finding.Words()), Ungrounded: run.Invented(finding.Evidence), Spans: claimSpans(finding.Evidence),
			Quoted: run.Size(run.Citations(finding.Evidence)), Corrects: finding.Corrects,
		})
	}
	for _, vote := range parsed.Votes {
		reply.Ballots = append(reply.Ballots, analysis.Ballot{
			Case: vote.ID, Verdict: vote.Verdict, Severity: vote.Severity, Basis: vote.Basis,
			Quoted: vote.Backed(),
		})
	}
	return reply
}

// claimSpans returns the spans by which two claims can be seen to agree. Rival causes all quote
// the same trace, so the user's own texts count only for a claim that quotes no code.
func claimSpans(quotes []run.Evidence) []run.Span {
	inCode := slices.DeleteFunc(slices.Clone(quotes), func(e run.Evidence) bool { return !e.InCode() })
	if len(inCode) > 0 {
		quotes = inCode
	}
	spans := run.Spans(quotes)
	return spans[:min(len(spans), maxSpans)]
}
