package activities

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/synod/synod/internal/agent"
	"github.com/synod/synod/internal/agent/answer"
	"github.com/synod/synod/internal/agent/provider"
	"github.com/synod/synod/internal/analysis"
	"github.com/synod/synod/internal/analysis/evidence"
	"github.com/synod/synod/internal/build"
	"github.com/synod/synod/internal/build/plan"
	"github.com/synod/synod/internal/run"
	"github.com/synod/synod/internal/run/frozen"
	"github.com/synod/synod/internal/secret"
	"github.com/synod/synod/internal/store"
	"github.com/synod/synod/internal/workspace"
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
			return agent.Reply{Invalid: true, Objected: refused.objected}, c.explain(refused.cause.Error())
		}
		for i, finding := range parsed.Findings {
			// An auditor may name the earlier finding that it repeats, once.
			repeats := slices.ContainsFunc(input.Findings, func(item run.Item) bool { return item.ID == finding.ID })
			if !repeats || slices.ContainsFunc(parsed.Findings[:i], func(s run.Statement) bool { return s.ID == finding.ID }) {
				parsed.Findings[i].ID = run.ShortDigest(c.Run, c.Key.String(), strconv.Itoa(i))
			}
		}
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
		reply.Unquoted, reply.Cut = unquoted, parsed.Excess.Cut()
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

// completeQuotes reports whether the agent is to be asked for better quotes, and keeps what it is to be told.
// If this call has asked, it returns the answer before with those quotes.
func (c *call) completeQuotes(parsed agent.Answer, input agent.CallInput) (agent.Answer, bool, error) {
	if c.Reason == agent.AfterMissingQuotes {
		first, err := store.ReadJSON[agent.Answer](c.before(store.AnswerFile))
		return answer.WithQuotesFrom(first, parsed), false, err
	}
	if c.Key.Kind.Access() != run.AccessRead {
		return parsed, false, nil
	}
	least := run.Medium
	if c.spec.Policy.FailOn == run.Low {
		least = run.Low
	}
	unquoted := answer.Unquoted(c.Key.Kind, parsed, input.Findings, least)
	adapter := c.spec.Providers[c.seat.Provider].Adapter
	if adapter != provider.Command && !c.native() { // the command protocol lets a verdict come bare
		unquoted = append(unquoted, answer.BareVerdicts(parsed)...)
	}
	if len(unquoted) == 0 {
		return parsed, false, nil
	}
	return parsed, true, store.Write(c.file(store.ProblemFile), []byte(strings.Join(unquoted, "\n")))
}

// checkQuotes looks the answer's quotes up in all that the agent could read.
func (c *call) checkQuotes(ctx context.Context, parsed *agent.Answer, answers []run.Exchange) error {
	checkout, err := c.checkout()
	if err != nil {
		return err
	}
	sources, err := c.librarySources(ctx, checkout.Work())
	if err != nil {
		return err
	}
	return withLibrary(ctx, c.folder, c.spec, answers, func(library *evidence.Library) {
		library.At(c.Commit, c.Base)
		library.Outside = sources
		if c.SetUp {
			library.Installed = workspace.BuildCheckout{Checkout: checkout}.Installed()
		}
		library.CheckAll(parsed)
	})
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
			ID: finding.ID, Worker: c.seat.Name, Severity: finding.Severity, HasRepro: finding.Repro != "", Length: len(finding.Words()),
			Ungrounded: run.Invented(finding.Evidence), Spans: telling(finding.Evidence),
		})
	}
	for _, vote := range parsed.Votes {
		reply.Ballots = append(reply.Ballots, analysis.Ballot{
			Case: vote.ID, Verdict: vote.Verdict, Severity: vote.Severity, Quoted: len(run.Checked(vote.Evidence)) > 0,
		})
	}
	return reply
}

// telling returns the spans by which two claims can be seen to agree. Rival causes all quote
// the same trace, so the user's own texts count only for a claim that quotes no code.
func telling(quotes []run.Evidence) []run.Span {
	if inCode := slices.DeleteFunc(slices.Clone(quotes), func(e run.Evidence) bool { return !e.InCode() }); len(inCode) > 0 {
		quotes = inCode
	}
	spans := run.Spans(quotes)
	return spans[:min(len(spans), maxSpans)]
}

// withLibrary opens everything that the run's quotes may come from.
func withLibrary(ctx context.Context, folder store.Folder, spec *frozen.Spec, answers []run.Exchange, use func(*evidence.Library)) error {
	objects, err := workspace.OpenFor(folder, spec.Repository).Objects(ctx)
	if err != nil {
		return err
	}
	if !objects.Has(spec.Snapshot.Commit) { // or every quote would be taken for invented
		return errors.Join(fmt.Errorf("the repository has lost commit %.10s", spec.Snapshot.Commit), objects.Close())
	}
	library := evidence.New(objects, spec)
	library.Secrets = folder.Secrets()
	for _, exchange := range answers {
		library.Add(run.InAnswer, string(run.InAnswer)+" "+exchange.ID, exchange.Answer)
	}
	for _, input := range spec.Inputs {
		content, errInput := folder.Get(input.File)
		err = cmp.Or(err, errInput)
		library.Add(run.InInput, input.Name, string(content))
	}
	use(library)
	return cmp.Or(objects.Close(), err)
}
