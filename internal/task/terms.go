package task

import (
	"slices"
	"strings"

	"github.com/synod/synod/internal/build"
	"github.com/synod/synod/internal/run"
	"github.com/synod/synod/internal/run/control"
	"github.com/synod/synod/internal/run/frozen"
	"github.com/synod/synod/internal/run/record"
	"github.com/synod/synod/internal/text"
)

// Terms are what an approved plan's work is held to, beside the plan's own checks and criteria.
// A later run can add to them. Only a waiver sets one aside.
type Terms struct {
	Brief    string
	Checks   []build.Check
	Criteria []Criterion
	Rules    *run.RuleFile
	Waivers  []run.Waiver
	Budget   control.Budget
	// RequireProof is set once one of the plan's runs has had --require-proof.
	RequireProof bool
}

// Criterion is one that the user gave for a stage or, with no Stage, for the whole result.
type Criterion struct {
	run.Rule
	Stage string
}

// Terms reads those of the latest approved plan from what its runs have frozen.
func (s Store) Terms(h History) (Terms, error) {
	approval := h.Approval()
	if approval == nil {
		return Terms{}, nil
	}
	terms := Terms{Waivers: h.Under(approval).Waivers()}
	first := slices.IndexFunc(h, func(r *record.Record) bool { return r.ID == approval.Run })
	for i, rec := range h[first:] {
		spec, err := s.Home.Run(rec.ID).Spec()
		if err != nil {
			return terms, err
		}
		if spec.Build == nil {
			continue
		}
		if i == 0 {
			terms.Budget = rec.Budget
		} else {
			terms.charge(spec.Build.Budget, rec.Budget)
		}
		if rec.Plan != nil && rec.Plan.Approval.Same(approval) {
			terms.Add(spec)
		}
	}
	return terms, nil
}

// Add adds what one run asks for.
func (t *Terms) Add(spec *frozen.Spec) {
	t.AddBrief(spec.Brief)
	t.AddChecks(spec.Build.Checks)
	t.AddRules(spec.Build.Rules)
	t.RequireProof = t.RequireProof || spec.Policy.RequireProof
	for _, criterion := range spec.Build.Criteria {
		t.AddCriterion(criterion.Text, spec.Build.Only)
	}
}

// AddBrief keeps the earlier brief beside a later one.
func (t *Terms) AddBrief(brief string) {
	switch {
	case strings.Contains(brief, t.Brief):
		t.Brief = brief
	case !strings.Contains(t.Brief, brief):
		t.Brief += "\n\n" + brief
	}
}

// AddChecks never replaces a command. A name stays with its first one, since waivers refer to it.
func (t *Terms) AddChecks(checks []build.Check) {
	t.Checks = slices.Clone(t.Checks)
	for _, check := range checks {
		named := slices.IndexFunc(t.Checks, func(c build.Check) bool { return c.ID() == check.ID() })
		same := slices.IndexFunc(t.Checks, func(c build.Check) bool { return c.Run == check.Run })
		switch {
		case named >= 0 && t.Checks[named].Run == check.Run:
			t.Checks[named] = renewed(t.Checks[named], check)
		case named < 0 && check.Name != "", same < 0 && check.Name == "":
			t.Checks = append(t.Checks, check)
		case same < 0:
			check.Name = ""
			t.Checks = append(t.Checks, check)
		default:
			t.Checks[same].Paths = widest(t.Checks[same].Paths, check.Paths)
		}
	}
}

// renewed runs as it is configured now, and for no fewer paths than before.
func renewed(before, now build.Check) build.Check {
	now.Paths = widest(before.Paths, now.Paths)
	return now
}

// widest joins two checks' paths, of which none means all.
func widest(a, b []string) []string {
	if len(a) == 0 || len(b) == 0 {
		return nil
	}
	return text.Union(a, b)
}

// AddCriterion gives a new text the next id, so that an id means one text in all the plan's runs.
func (t *Terms) AddCriterion(criterion, stage string) run.Rule {
	var texts []string
	for _, known := range t.Criteria {
		if known.Text == criterion {
			return known.Rule
		}
		texts = append(texts, known.Text)
	}
	rule := run.Numbered(append(texts, criterion))[len(texts)]
	t.Criteria = append(t.Criteria, Criterion{Rule: rule, Stage: stage})
	return rule
}

// CriteriaFor lists the criteria for some of the stages or, if none is named, for the whole result.
func (t *Terms) CriteriaFor(stages []string) []run.Rule {
	var rules []run.Rule
	for _, criterion := range t.Criteria {
		if len(stages) == 0 || slices.Contains(stages, criterion.Stage) {
			rules = append(rules, criterion.Rule)
		}
	}
	return rules
}

// AddRules never replaces a rule. One that was reworded counts in both forms.
func (t *Terms) AddRules(file *run.RuleFile) {
	if file == nil {
		return
	}
	if t.Rules == nil {
		t.Rules = file
		return
	}
	joined := run.RuleFile{Path: t.Rules.Path, Digest: t.Rules.Digest, Rules: slices.Clone(t.Rules.Rules)}
	for _, rule := range file.Rules {
		if slices.ContainsFunc(joined.Rules, func(r run.Rule) bool { return r.Text == rule.Text }) {
			continue
		}
		if slices.ContainsFunc(joined.Rules, func(r run.Rule) bool { return r.ID == rule.ID }) {
			rule.ID += "-" + run.ShortDigest(rule.Text)
		}
		joined.Rules = append(joined.Rules, rule)
	}
	t.Rules = &joined
}

// charge adds a run's spending, given the budget that it started with and the one that it ended with.
func (t *Terms) charge(taken, left control.Budget) {
	if !left.Set() {
		return
	}
	total := &t.Budget
	chargePart(&total.Limit.USD, &total.Spent.USD,
		part[float64]{taken.Limit.USD, taken.Spent.USD}, part[float64]{left.Limit.USD, left.Spent.USD})
	chargePart(&total.Limit.Tokens, &total.Spent.Tokens,
		part[int64]{taken.Limit.Tokens, taken.Spent.Tokens}, part[int64]{left.Limit.Tokens, left.Spent.Tokens})
	total.Unknown = left.Unknown
}

// part is a budget's dollars, or its tokens.
type part[N float64 | int64] struct{ limit, spent N }

// chargePart adds only what the run itself has spent, since runs may work side by side.
func chargePart[N float64 | int64](limit, spent *N, taken, left part[N]) {
	switch {
	case left.limit == 0:
	case taken.limit == 0: // the run had a budget of its own
		*limit, *spent = left.limit, left.spent
	case taken.limit == left.limit:
		*spent += left.spent - taken.spent
	default: // it was raised
		*limit = left.limit
		*spent += left.spent - taken.spent
	}
}
