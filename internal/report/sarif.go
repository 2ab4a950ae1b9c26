package report

import (
	"bytes"
	"cmp"
	"compress/gzip"
	"fmt"
	"slices"
	"strings"

	"github.com/owenrumney/go-sarif/v3/pkg/report/v210/sarif"

	"github.com/synod/synod/internal/analysis"
	"github.com/synod/synod/internal/run"
	"github.com/synod/synod/internal/run/record"
	"github.com/synod/synod/internal/text"
)

const projectURL = "https://github.com/synod/synod"

// Code scanning keeps this many results of a run and locations of a result, and refuses a larger upload.
const (
	maxResults   = 5000
	maxLocations = 100
	maxGzipBytes = 10_000_000
)

// maxMessage is synod's own limit, in characters, which keeps one wordy finding from crowding out the others.
const maxMessage = 4000

const (
	findingFingerprint = "synodFindingId/v1"
	// alertFingerprint is the only one that code scanning reads. If it is missing, the uploader
	// hashes the line, and so takes two findings on one line for the same alert.
	alertFingerprint = "primaryLocationLineHash"
)

var (
	sarifLevels = []string{sarif.LevelError, sarif.LevelWarning, sarif.LevelNote}
	ruleMeaning = map[run.FindingStatus]string{
		run.Confirmed:  "An agent raised this finding, and synod's cross-check confirmed it.",
		run.Contested:  "An agent raised this finding, and the agents did not agree on it.",
		run.Unverified: "An agent raised this finding, and it could not be cross-checked.",
	}
	// messageEscapes turn off the links and placeholders that SARIF allows in plain text.
	messageEscapes = strings.NewReplacer("](", `\](`, "{", "{{", "}", "}}")
)

// sarifLog holds a result for each open finding, as far as code scanning takes them.
func sarifLog(s selection) ([]byte, error) {
	return sarifWithin(s, maxResults, maxGzipBytes)
}

// sarifWithin leaves out the least severe findings until the log is within both limits.
func sarifWithin(s selection, results, gzipBytes int) ([]byte, error) {
	findings := openFindings(s.Record)
	kept := min(len(findings), results)
	for {
		data, err := encodeSARIF(s, mostSevere(findings, kept), len(findings)-kept)
		if err != nil || kept == 0 || gzipSize(data) <= gzipBytes {
			return data, err
		}
		kept /= 2
	}
}

// openFindings are those that deserve an alert. Code scanning ignores suppressions, so a dismissed one is left out.
// It closes every alert that a log lacks, so one that an earlier review raised and nobody has fixed is kept in.
func openFindings(r *record.Record) []analysis.Finding {
	var open []analysis.Finding
	for _, f := range r.Findings {
		if f.Status.Stands() {
			open = append(open, f)
		}
	}
	for _, e := range r.Earlier {
		if e.Open() && e.Status.Stands() {
			f := analysis.Finding{Statement: e.Statement, Status: e.Status, Aside: e.Aside}
			f.Detail += fmt.Sprintf("\n\nRun %s raised this, and its lines may have moved since.", e.Run)
			open = append(open, f)
		}
	}
	return open
}

func mostSevere(findings []analysis.Finding, count int) []analysis.Finding {
	if count == len(findings) {
		return findings
	}
	sorted := slices.SortedStableFunc(slices.Values(findings), func(a, b analysis.Finding) int {
		byLevel := slices.Index(sarifLevels, sarifLevel(a)) - slices.Index(sarifLevels, sarifLevel(b))
		return cmp.Or(byLevel, b.Severity.Rank()-a.Severity.Rank())
	})
	return sorted[:count]
}

func gzipSize(data []byte) int {
	var packed bytes.Buffer
	writer := gzip.NewWriter(&packed)
	_, _ = writer.Write(data) // a buffer does not fail
	_ = writer.Close()
	return packed.Len()
}

func encodeSARIF(s selection, findings []analysis.Finding, leftOut int) ([]byte, error) {
	r := s.Whole
	submission := sarif.NewRunWithInformationURI("synod", projectURL)
	submission.AddInvocation(sarifInvocation(s, leftOut))
	for _, f := range findings {
		kind := cmp.Or(string(f.Aside), string(f.Status))
		rule := r.Type + "/" + kind
		meaning := sarif.NewMultiformatMessageString().WithText(cmp.Or(asideChapters[f.Aside].Meaning, ruleMeaning[f.Status]))
		help := sarif.NewMultiformatMessageString().
			WithText("Fix the code, or run `synod dismiss` with the finding's id and commit the dismissal.")
		submission.AddRule(rule).
			WithDescription(capital(kind) + " finding of a " + r.Title).
			WithFullDescription(meaning).
			WithHelp(help)
		submission.AddResult(sarifResult(r, rule, f).WithRuleIndex(submission.GetRuleIndex(rule)))
	}
	var out bytes.Buffer
	err := sarif.NewReport().AddRun(submission).PrettyWrite(&out)
	return append(out.Bytes(), '\n'), err
}

// sarifInvocation calls a run unsuccessful unless it settled everything, so that code scanning closes no alert for it.
func sarifInvocation(s selection, leftOut int) *sarif.Invocation {
	r := s.Whole
	complete := r.State == run.Done && r.Gate != run.GateUndecided
	invocation := sarif.NewInvocation().WithExecutionSuccessful(complete).WithCommandLine(r.Command)
	notify := func(level, message string) {
		invocation.AddToolExecutionNotification(sarif.NewNotification().WithLevel(level).WithMessage(sarifMessage(message)))
	}
	if !complete {
		notify(sarif.LevelError, fmt.Sprintf("Findings may be missing, since run %s is %s.", r.ID, Headline(r)))
	}
	if note := s.FilterNote(); note != "" {
		notify(sarif.LevelWarning, note)
	}
	if leftOut > 0 {
		notify(sarif.LevelWarning, fmt.Sprintf(
			"Code scanning's limits leave out %s of the lowest severity. The other formats have all.",
			text.Count(leftOut, "finding")))
	}
	for _, note := range slices.Concat(r.GateReasons(), r.Notes) {
		notify(sarif.LevelWarning, note)
	}
	return invocation
}

func sarifResult(r *record.Record, rule string, f analysis.Finding) *sarif.Result {
	places := placesOf(r, f)
	paragraphs := []string{text.Clip(f.Title+"\n\n"+f.Detail, maxMessage)}
	if places[0].remark != "" {
		paragraphs = append(paragraphs, places[0].remark)
	}
	if f.Proof != nil {
		paragraphs = append(paragraphs, text.Clip(strings.TrimSpace(proofParagraph(f.Proof)), maxMessage))
	}
	paragraphs = append(paragraphs, "The finding's id is "+f.ID+".")
	properties := sarif.NewPropertyBag().
		Add("severity", f.Severity).
		Add("status", f.Status).
		Add("reproduced", f.Reproduced())
	if f.Challenged != nil {
		properties.Add("challenged", *f.Challenged).Add("models", f.Models)
	}
	if f.Proof != nil {
		properties.Add("proof", f.Proof.Status)
	}
	if f.Proven() && f.Proof.Origin != "" {
		properties.Add("origin", f.Proof.Origin)
	}
	result := sarif.NewRuleResult(rule).
		WithLevel(sarifLevel(f)).
		WithMessage(sarifMessage(strings.Join(paragraphs, "\n\n"))).
		WithPartialFingerprints(map[string]string{findingFingerprint: f.ID, alertFingerprint: f.ID + ":1"}).
		WithProperties(properties)
	result.AddLocation(places[0].location())
	for i, related := range places[1:] {
		result.AddRelatedLocation(related.location().WithID(i + 1))
	}
	return result
}

func sarifLevel(f analysis.Finding) string {
	switch {
	case f.Status == run.Confirmed && f.Severity.Rank() >= run.High.Rank():
		return sarif.LevelError
	case f.Severity == run.Low, f.Aside != "":
		return sarif.LevelNote
	default:
		return sarif.LevelWarning
	}
}

func sarifMessage(s string) *sarif.Message {
	return sarif.NewTextMessage(messageEscapes.Replace(strings.TrimSpace(text.Safe(s))))
}
