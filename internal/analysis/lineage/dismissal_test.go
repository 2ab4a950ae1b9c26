package lineage

import (
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/synod/synod/internal/analysis"
	"github.com/synod/synod/internal/run"
	"github.com/synod/synod/internal/run/frozen"
)

var shop = slices.Concat(
	[]string{"def mean(prices):", "return total(prices) / len(prices)"}, make([]string, 10),
	[]string{"def median(prices):", "return middle(prices) / size(prices)", "print(mean(cart))"},
)

func locatorOf(lines []string) Locator {
	return func(c run.Citation) run.Evidence {
		i := slices.Index(lines, c.Quote)
		if i < 0 {
			return run.Evidence{Citation: c}
		}
		c.Line = i + 1
		around := lines[max(i-3, 0):min(i+4, len(lines))]
		return run.Evidence{Citation: c, Checked: true, Source: run.InSnapshot, EndLine: c.Line, Excerpt: &run.Excerpt{Lines: around}}
	}
}

func inShop(title string, severity run.Severity, line int) run.Statement {
	quote := locatorOf(shop)(run.Citation{Path: "shop.py", Quote: shop[line-1]})
	return run.Statement{ID: "old", Title: title, Severity: severity, Evidence: []run.Evidence{quote}}
}

func TestADismissalCoversThatFaultAndNoOther(t *testing.T) {
	const title = "mean divides by zero for an empty list of prices"
	old := inShop(title, run.High, 2)
	dismissal := analysis.Dismissal{Title: old.Title, Severity: old.Severity, Evidence: run.Anchors(old.Evidence)}
	tracer := Tracer{Spec: &frozen.Spec{Dismissals: []analysis.Dismissal{dismissal}}, Locate: locatorOf(shop)}
	for name, test := range map[string]struct {
		raised  run.Statement
		covered bool
	}{
		"the same":                 {old, true},
		"the same, rated higher":   {inShop(title, run.Critical, 2), true},
		"in other words":           {inShop("An empty list raises an error", run.High, 2), true},
		"quoting the line above":   {inShop(title, run.High, 1), true},
		"quoting a caller":         {inShop(title, run.High, 15), true},
		"another fault there":      {inShop("mean of prices lacks a docstring", run.High, 2), false},
		"another input there":      {inShop(strings.Replace(title, "empty", "nested", 1), run.High, 2), false},
		"a worse fault there":      {inShop("An empty list wipes the database", run.Critical, 2), false},
		"the same fault elsewhere": {inShop(strings.Replace(title, "mean", "median", 1), run.High, 14), false},
	} {
		require.Equal(t, test.covered, tracer.Identify([]Case{{test.raised}})[0].Dismissal == 1, name)
	}
}

func TestOnlyAQuoteOfTheFixFixesAFinding(t *testing.T) {
	const guard = "if not prices: return 0"
	earlier := analysis.Earlier{Statement: inShop("It divides by zero", run.High, 2), Status: run.Confirmed, Trend: analysis.TrendNew}
	spec := &frozen.Spec{Previous: &analysis.Previous{Findings: []analysis.Earlier{earlier}}, Policy: run.Policy{FailOn: run.High}}
	guarded := slices.Insert(slices.Clone(shop), 1, guard)
	rewritten := slices.Replace(slices.Clone(shop), 1, 2, "return fmean(prices)")
	for name, test := range map[string]struct {
		now   []string
		quote string
		want  analysis.Trend
	}{
		"silence":                 {shop, "", analysis.TrendOpen},
		"a quote of the fault":    {shop, shop[1], analysis.TrendOpen},
		"a quote of old code":     {guarded, shop[0], analysis.TrendOpen},
		"an invented quote":       {shop, guard, analysis.TrendOpen},
		"new code far from it":    {append(slices.Clone(shop), guard), guard, analysis.TrendOpen},
		"a changed line alone":    {rewritten, "", analysis.TrendChanged},
		"a quote of a new guard":  {guarded, guard, analysis.TrendFixed},
		"a quote of the new line": {rewritten, rewritten[1], analysis.TrendFixed},
		"old code far from it":    {rewritten, shop[14], analysis.TrendChanged},
		"the place of a deletion": {slices.Delete(slices.Clone(shop), 1, 2), shop[0], analysis.TrendFixed},
	} {
		tracer := Tracer{Spec: spec, Locate: locatorOf(test.now), Before: locatorOf(shop)}
		var resolved []run.Opinion
		if test.quote != "" {
			resolved = []run.Opinion{{ID: earlier.ID, Evidence: []run.Evidence{tracer.Locate(run.Citation{Path: "shop.py", Quote: test.quote})}}}
		}
		unraised, again := tracer.Unraised(nil, resolved)
		require.Equal(t, test.want, unraised[0].Trend, name)
		require.Equal(t, test.want != analysis.TrendFixed, len(again) == 1 && again[0].WasConfirmed, name)
	}
}
