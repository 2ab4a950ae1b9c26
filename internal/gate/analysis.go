package gate

import (
	"github.com/synod/synod/internal/analysis"
	"github.com/synod/synod/internal/analysis/consensus"
	"github.com/synod/synod/internal/run"
	"github.com/synod/synod/internal/run/state"
	"github.com/synod/synod/internal/text"
)

// ofAnalysis lists what an analysis with a threshold must show.
func ofAnalysis(p *state.Progress, policy run.Policy) []run.Obligation {
	if policy.FailOn == "" {
		return nil
	}
	serious := seriousCases(p, policy)
	return []run.Obligation{
		changeSeen(p),
		seatsAnswered(p),
		quotesFound(serious, policy),
		findingsSettled(serious, policy),
		noneConfirmed(serious, policy),
		resultDelivered(p),
	}
}

// WillFail reports whether the findings fail the gate of an analysis that has only its summary and its posting left.
// Nothing is said of a pass, which also needs those steps.
func WillFail(p *state.Progress, policy run.Policy) bool {
	finishing := p.Phase == run.PhaseSynthesis || p.Phase == run.PhasePublication
	if policy.FailOn == "" || !finishing || p.Outcome != "" || p.HasRequests() {
		return false
	}
	return noneConfirmed(seriousCases(p, policy), policy).Status == run.GateFailed
}

func seriousCases(p *state.Progress, policy run.Policy) []analysis.Case {
	var serious []analysis.Case
	for _, c := range p.Cases {
		if c.Dismissal == 0 && consensus.Severity(c).Rank() >= policy.FailOn.Rank() {
			serious = append(serious, c)
		}
	}
	return serious
}

func changeSeen(p *state.Progress) run.Obligation {
	o := obligation(run.ChangeSeen, "Every changed file was given to a seat, or read by one.")
	for _, file := range p.Unseen.First {
		o.lacks("No seat has seen %s: %s.", text.Line(file.Path), file.Reason)
	}
	if more := p.Unseen.Count - len(p.Unseen.First); more > 0 {
		o.lacks("No seat has seen %s.", text.Count(more, "more file"))
	}
	return o.Obligation
}

func seatsAnswered(p *state.Progress) run.Obligation {
	o := obligation(run.SeatsAnswered, "Every seat gave a whole answer, and had a tool that worked if it tried one.")
	for _, gap := range p.Gaps {
		work := run.CallKey{Kind: gap.Call.Kind, Round: gap.Call.Round}.Label()
		switch {
		case !gap.Call.Kind.Judges():
		case gap.Blind:
			o.lacks("None of the tools of %s worked (%s).", gap.Call.Worker, work)
		default:
			o.lacks("%s gave no usable answer (%s).", gap.Call.Worker, work)
		}
	}
	return o.Obligation
}

func quotesFound(serious []analysis.Case, policy run.Policy) run.Obligation {
	o := obligation(run.QuotesFound, "No finding "+atThreshold(policy)+" was set aside for its quotes.")
	if ids := withStatus(serious, run.Ungrounded); len(ids) > 0 {
		o.lacks("No quote of %s was found, so nobody could check it. Read it, and fix or dismiss it.", findings(ids))
	}
	return o.Obligation
}

func findingsSettled(serious []analysis.Case, policy run.Policy) run.Obligation {
	demand := "Every finding " + atThreshold(policy) + " was settled, the last review's open ones too."
	o := obligation(run.FindingsSettled, demand)
	if ids := withStatus(serious, run.Unverified); len(ids) > 0 {
		o.lacks("Too few seats voted on %s with a quote that was found.", findings(ids))
	}
	var disputed, proven, excused []string
	for _, c := range serious {
		switch {
		case c.WasConfirmed && consensus.Status(c) == run.Contested:
			disputed = append(disputed, c.ID)
		case consensus.ProvenOfUnknownAge(c):
			proven = append(proven, c.ID)
		case consensus.ExcusedByOne(c):
			excused = append(excused, c.ID)
		}
	}
	if len(disputed) > 0 {
		o.lacks("An earlier review confirmed %s, and the seats now disagree.", findings(disputed))
	}
	if len(proven) > 0 {
		o.lacks("A test proves %s, and its run on the base does not show whether that is new. "+
			"Read it, and fix or dismiss it.", findings(proven))
	}
	if len(excused) > 0 {
		o.lacks("No seat denies %s, and only one calls that old, harmless or intended. Read it, and fix or dismiss it.",
			findings(excused))
	}
	return o.Obligation
}

func noneConfirmed(serious []analysis.Case, policy run.Policy) run.Obligation {
	o := obligation(run.NoneConfirmed, "No finding "+atThreshold(policy)+" is confirmed.")
	var proven, voted []analysis.Case
	for _, c := range serious {
		if c.Proof.Status == analysis.Proven {
			proven = append(proven, c)
		} else {
			voted = append(voted, c)
		}
	}
	if ids := withStatus(proven, run.Confirmed); len(ids) > 0 {
		o.fails("A test proves %s.", findings(ids))
	}
	if ids := withStatus(voted, run.Confirmed); len(ids) > 0 {
		o.fails("The seats confirmed %s.", findings(ids))
	}
	if ids := withStatus(serious, run.Contested); len(ids) > 0 && policy.Strict {
		o.fails("The seats disagree on %s, which counts under --strict.", findings(ids))
	}
	return o.Obligation
}

func resultDelivered(p *state.Progress) run.Obligation {
	o := obligation(run.ResultDelivered, "The run did all that it was asked to.")
	unexplained := p.Outcome == run.Incomplete && p.Complete()
	if p.Partial || unexplained {
		o.lacks("A step of the run is missing; its notes say which.")
	}
	return o.Obligation
}

func withStatus(cases []analysis.Case, status run.FindingStatus) []string {
	var ids []string
	for _, c := range cases {
		if consensus.Status(c) == status {
			ids = append(ids, c.ID)
		}
	}
	return ids
}

func atThreshold(policy run.Policy) string { return "at or above " + string(policy.FailOn) }

func findings(ids []string) string { return named("finding", "findings", ids) }
