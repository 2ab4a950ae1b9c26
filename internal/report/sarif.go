package report

import (
	"bytes"
	"net/url"
	"slices"
	"strings"

	"github.com/owenrumney/go-sarif/v3/pkg/report/v210/sarif"

	"github.com/synod/synod/internal/run"
	"github.com/synod/synod/internal/text"
)

const projectURL = "https://github.com/synod/synod"

// sarifLog holds the findings that stand, and the dismissed ones as suppressed.
// Code scanning would raise an alert for a refuted or ungrounded one, so those stay in the other formats.
func sarifLog(r *run.Record) ([]byte, error) {
	log, analysis := sarif.NewReport(), sarif.NewRunWithInformationURI("synod", projectURL)
	invocation := sarif.NewInvocation().WithExecutionSuccessful(r.State == run.Done).WithCommandLine(r.Command)
	for _, note := range r.Notes {
		invocation.AddToolExecutionNotification(sarif.NewNotification().WithMessage(sarifMessage(note)))
	}
	analysis.AddInvocation(invocation)
	for _, f := range r.Findings {
		if f.Status.Stands() || f.Status == run.Dismissed {
			rule := r.Type + "/" + string(f.Status)
			analysis.AddRule(rule).WithDescription(capital(string(f.Status)) + " finding of a " + r.Title)
			analysis.AddResult(sarifResult(rule, f).WithRuleIndex(analysis.GetRuleIndex(rule)))
		}
	}
	var out bytes.Buffer
	err := log.AddRun(analysis).PrettyWrite(&out)
	return append(out.Bytes(), '\n'), err
}

func sarifResult(rule string, f run.Finding) *sarif.Result {
	result := sarif.NewRuleResult(rule).WithLevel(sarifLevel(f)).
		WithMessage(sarifMessage(f.Title + "\n\n" + f.Detail)).
		WithPartialFingerprints(map[string]string{"synodFindingId/v1": f.ID}).
		WithProperties(sarif.NewPropertyBag().Add("severity", f.Severity).Add("status", f.Status).Add("reproduced", f.Reproduced()))
	// Only the snapshot's lines exist for a viewer; a deleted line gives just its file.
	quotes := slices.DeleteFunc(slices.Clone(f.Evidence), func(e run.Evidence) bool { return !e.InCode() })
	slices.SortStableFunc(quotes, func(a, b run.Evidence) int { return strings.Compare(string(b.Source), string(a.Source)) })
	for i, e := range quotes {
		physical := sarif.NewPhysicalLocation().WithArtifactLocation(sarif.NewSimpleArtifactLocation((&url.URL{Path: e.Path}).String()))
		if e.Source == run.InSnapshot {
			physical.WithRegion(sarif.NewSimpleRegion(e.Line, e.EndLine))
		}
		if location := sarif.NewLocationWithPhysicalLocation(physical); i == 0 {
			result.AddLocation(location)
		} else {
			result.AddRelatedLocation(location.WithID(i))
		}
	}
	if f.Status == run.Dismissed {
		result.AddSuppression(sarif.NewSuppression().WithKind("external").WithJustification(f.Reason))
	}
	return result
}

func sarifLevel(f run.Finding) string {
	switch {
	case f.Status == run.Confirmed && f.Severity.Rank() >= run.High.Rank():
		return sarif.LevelError
	case f.Severity == run.Low:
		return sarif.LevelNote
	default:
		return sarif.LevelWarning
	}
}

// sarifMessage escapes the link syntax that SARIF allows in plain text.
func sarifMessage(s string) *sarif.Message {
	return sarif.NewTextMessage(strings.ReplaceAll(strings.TrimSpace(text.Safe(s)), "](", `\](`))
}
