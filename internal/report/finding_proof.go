package report

import (
	"fmt"
	"strings"

	"github.com/synod/synod/internal/analysis"
	"github.com/synod/synod/internal/run"
	"github.com/synod/synod/internal/run/record"
	"github.com/synod/synod/internal/text"
)

// This file holds what the formats say of a finding's proof.

var provenChapter = chapter{
	Title:   "Proven",
	Meaning: "Each has a test and a fix. synod ran the test in a sandbox: it fails, and with the fix it passes.",
}

var originSentences = map[analysis.Origin]string{
	analysis.OriginChange:  "The test passes on the base, so the fault came with this change.",
	analysis.OriginNewCode: "The test cannot run on the base, since it needs code that this change adds.",
	analysis.OriginBase:    "The test fails in the same way on the base, so what it shows is older than this change.",
	analysis.OriginUnknown: "The test's run on the base does not show whether the fault is new.",
}

// proofMark is the word that stands beside a proven finding's status. It is empty for any other finding.
func proofMark(f analysis.Finding) string {
	switch {
	case !f.Proven():
		return ""
	case f.Proof.Origin == analysis.OriginBase:
		return "proven, pre-existing"
	default:
		return "proven"
	}
}

// provenCount is the part of a headline that counts the proven findings.
func provenCount(r *record.Record) string {
	count := len(r.ProvenIDs())
	if count == 0 {
		return ""
	}
	return fmt.Sprintf(" · %d proven", count)
}

// notProven says what came of an attempt, and cannot be taken for a refutation.
func notProven(p *analysis.Proof) string {
	outcome := "was inconclusive"
	if p.Status == analysis.NotReproduced {
		outcome = "did not reproduce it"
	}
	return strings.TrimSpace("The attempt at a proof " + outcome + ", which says nothing against the finding. " + p.Reason)
}

// proverWords are the prover's own, on one line.
func proverWords(p *analysis.Proof) string {
	const maxWords = 400
	if p.Summary == "" {
		return ""
	}
	return p.Worker + " says: " + text.Clip(text.Line(p.Summary), maxWords)
}

// proofFacts are the sentences that qualify a proof: the checks, the base, and who has judged the output.
func proofFacts(p *analysis.Proof) []string {
	facts := []string{checksSentence(p.Checks)}
	if sentence := originSentences[p.Origin]; sentence != "" {
		facts = append(facts, sentence)
	}
	if p.JudgedBy != "" {
		facts = append(facts, "synod could not judge these runs by itself, so "+p.JudgedBy+" read them and agreed.")
	}
	return facts
}

// checksSentence is for a proven finding, whose checks have all passed.
func checksSentence(checks []run.Receipt) string {
	if len(checks) == 0 {
		return "No check of the project was run with the fix."
	}
	commands := make([]string, len(checks))
	for i, check := range checks {
		commands[i] = "`" + text.Clip(text.Line(check.Command), maxLineLength) + "`"
	}
	return "The project's checks pass with the fix: " + text.Capped(commands, 10) + "."
}

// testCounts is the runner's own count, or the exit code where there is none.
func testCounts(r *run.Receipt) string {
	switch {
	case r.Tests != nil && r.Tests.Failed > 0:
		return text.Count(r.Tests.Failed, "test") + " failed"
	case r.Tests != nil && r.Tests.Passed > 0 && r.ExitCode == 0:
		return text.Count(r.Tests.Passed, "test") + " passed"
	default:
		return fmt.Sprintf("exit code %d", r.ExitCode)
	}
}

// proofParagraph is a proof for a format that has only plain text.
func proofParagraph(p *analysis.Proof) string {
	if p.Status != analysis.Proven {
		return notProven(p)
	}
	sentence := fmt.Sprintf("Proven: synod ran `%s`, which fails, and passes with this fix.", p.Command)
	return sentence + " " + strings.Join(proofFacts(p), " ") + "\n\n" + shortPatchText(p.FixPatch)
}
