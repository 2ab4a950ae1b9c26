package recorder

import (
	"cmp"
	"slices"

	"github.com/synod/synod/internal/analysis"
	"github.com/synod/synod/internal/analysis/consensus"
	"github.com/synod/synod/internal/analysis/lineage"
	"github.com/synod/synod/internal/run"
)

// findings lists the cases in the order of a report. A run that never got to grouping still shows its claims.
func (t *Texts) findings() []analysis.Finding {
	cases := t.Progress.Cases
	grouped := len(cases) > 0
	if !grouped {
		cases = consensus.Group(t.Progress.Claims(), nil)
	}
	cases = slices.DeleteFunc(slices.Clone(cases), t.provedFixed)
	findings := make([]analysis.Finding, len(cases))
	trends := lineage.TrendsOf(t.Spec)
	for i, c := range cases {
		findings[i] = t.finding(c)
		if grouped {
			findings[i].Trend, findings[i].Reason = trends.Of(c.Identity, findings[i].Status)
		}
	}
	slices.SortFunc(findings, t.compare)
	return findings
}

func (t *Texts) finding(c analysis.Case) analysis.Finding {
	f := analysis.Finding{
		Statement: t.Statement(c.Members[0]), Status: consensus.Status(c), RaisedBy: consensus.Raisers(c),
		Receipt: t.receipts[c.ID], Proof: t.proof(c),
	}
	f.ID = c.ID
	f.Aside = consensus.Aside(c)
	f.Models = t.models(c)
	if consensus.IsKept(c) {
		f.KeptFrom = c.Kept.From
	} else {
		f.Challenged = new(t.challenged(c))
	}
	f.Severity = consensus.Severity(c)
	f.Group = f.Fields.Text(t.Spec.Type.GroupBy)
	f.WasConfirmed = c.WasConfirmed
	if quotes := t.renewedQuotes(c); len(quotes) > 0 {
		f.Evidence = quotes
	}
	seats := t.Spec.Seats.Names()
	slices.SortFunc(f.RaisedBy, func(a, b string) int { return slices.Index(seats, a) - slices.Index(seats, b) })
	f.Members = t.members(c)
	for _, ballot := range c.Ballots {
		opinion := t.opinions[opinionKey{ballot.Call, c.ID}]
		f.Votes = append(f.Votes, analysis.Vote{
			Worker: ballot.Call.Worker, Round: ballot.Call.Round, Verdict: ballot.Verdict, Counted: ballot.Counts(),
			Basis: ballot.Basis, Severity: ballot.Severity, Reason: opinion.Reason, Evidence: opinion.Evidence,
		})
	}
	return f
}

// members lists the claims of a case that has several. It has those of an earlier review only if that had merged them,
// and no other says the same.
func (t *Texts) members(c analysis.Case) (members []run.Member) {
	for i, claim := range c.Members {
		earlier, carried := t.carried(claim)
		repeats := func(listed run.Member) bool { return lineage.StandsFor(listed.Statement, earlier.Statement) }
		if i == 0 || !carried || earlier.MergedInto != "" && !slices.ContainsFunc(members, repeats) {
			members = append(members, run.Member{Statement: t.Statement(claim), Worker: claim.Worker})
		}
	}
	if len(members) == 1 {
		return nil
	}
	return members
}

// compare orders findings for the report. Those that synod has seen fail come before all that were only voted on.
func (t *Texts) compare(a, b analysis.Finding) int {
	order := cmp.Or(
		cmp.Compare(chapterRank(a), chapterRank(b)),
		cmp.Compare(slices.Index(run.FindingStatuses, a.Status), slices.Index(run.FindingStatuses, b.Status)),
	)
	for _, name := range slices.Concat([]string{t.Spec.Type.GroupBy}, t.Spec.Type.RankBy) {
		order = cmp.Or(order, cmp.Compare(t.rank(a, name), t.rank(b, name)))
	}
	bySeverity := cmp.Compare(b.Severity.Rank(), a.Severity.Rank())
	return cmp.Or(order, bySeverity, cmp.Compare(a.Title, b.Title), cmp.Compare(a.ID, b.ID))
}

// chapterRank puts the findings that are set aside after those that stand, and before those that do not.
func chapterRank(f analysis.Finding) int {
	switch {
	case f.Aside != "":
		return 3 + slices.Index(run.Asides, f.Aside)
	case f.Proven() && f.Status.Stands():
		return 0
	case f.Reproduced():
		return 1
	case f.Status.Stands():
		return 2
	default:
		return 3 + len(run.Asides)
	}
}

// rank is the place of a finding's value among a field's choices; one without a value comes last.
func (t *Texts) rank(f analysis.Finding, name string) int {
	for _, field := range t.Spec.Type.FindingFields {
		if field.Name == name {
			return slices.Index(append(slices.Clone(field.Choices), ""), f.Fields.Text(name))
		}
	}
	return 0
}

func (t *Texts) rulings() []run.Ruling {
	if t.Spec.Rules == nil {
		return nil
	}
	rulings := make([]run.Ruling, len(t.Spec.Rules.Rules))
	for i, rule := range t.Spec.Rules.Rules {
		var said []run.Assessment
		for _, submission := range t.Progress.Analyses {
			for _, assessment := range t.answers[submission.Call].Rules {
				if assessment.ID != rule.ID {
					continue
				}
				if t.Progress.AnsweredBlind(submission.Call) {
					assessment = withoutApproval(assessment)
				}
				assessment.Worker = submission.Call.Worker
				said = append(said, assessment)
			}
		}
		rulings[i] = run.Ruling{Rule: rule, Status: consensus.RuleStatus(said), Assessments: said}
	}
	return rulings
}

// sections lists each analyser's own account, a heading at a time.
func (t *Texts) sections() []analysis.Section {
	var sections []analysis.Section
	for _, spec := range t.Spec.Type.Sections {
		for _, answered := range t.Progress.Analyses {
			for _, field := range t.answers[answered.Call].Fields {
				if field.Name == spec.Name {
					sections = append(sections, analysis.Section{Field: field, Worker: answered.Call.Worker})
				}
			}
		}
	}
	for _, answered := range t.Progress.Analyses {
		if summary := t.answers[answered.Call].Summary; summary != "" {
			field := run.Field{Name: run.SectionSummary, Title: "In the analysers' words", Text: summary}
			sections = append(sections, analysis.Section{Field: field, Worker: answered.Call.Worker})
		}
	}
	return sections
}
