package synod

import (
	"encoding/json"

	"github.com/synod/synod/internal/analysis"
	"github.com/synod/synod/internal/run"
	"github.com/synod/synod/internal/run/record"
	"github.com/synod/synod/internal/store"
)

// Report is a run at one moment.
type Report struct {
	ID    string
	Type  Type
	State State
	// Gate is the verdict. It is empty while there is none.
	Gate Gate
	// GateReasons say why the gate has not passed.
	GateReasons []string
	// WaitingFor is empty unless the run waits.
	WaitingFor WaitReason
	// Failure says why a run has failed.
	Failure string
	Summary string
	// Findings are those of the run's analysis, whatever their status. Those of a build's verifiers are in JSON.
	Findings []Finding
	// Questions are those that have no answer yet.
	Questions []Question
	// Branch holds the result of a run that builds, once it has one.
	Branch string
	// Next is the command that takes the run further, or shows its result.
	Next string
	// JSON is the whole record, as `synod report --json` prints it.
	JSON json.RawMessage
}

// Finding is an issue that agents have raised, with the outcome of the votes on it.
type Finding struct {
	ID       string
	Title    string
	Detail   string
	Severity Severity
	Status   Status
	Evidence []Evidence
	// Aside is set if the finding is true, but not this change's or only minor.
	Aside Aside
	// Models counts the different models that stand behind it, and Challenged says whether a vote on it has counted.
	Models     int
	Challenged bool
	// Corrects is the id of the finding in whose place a voter has raised this one.
	Corrects string
	// Proof is nil unless an agent was asked to prove it.
	Proof *Proof
}

// Aside says why a true finding is listed apart.
type Aside string

// The reasons to list a finding apart.
const (
	AsidePreExisting Aside = Aside(run.AsidePreExisting)
	AsideMinor       Aside = Aside(run.AsideMinor)
)

// ProofStatus says what came of the attempt to show a finding with a test.
type ProofStatus string

// The statuses of a proof. Neither of the last two says anything against the finding.
const (
	ProofProven        ProofStatus = ProofStatus(analysis.Proven)
	ProofNotReproduced ProofStatus = ProofStatus(analysis.NotReproduced)
	ProofInconclusive  ProofStatus = ProofStatus(analysis.Inconclusive)
)

// Proof is a test and a fix for a finding. The output of their runs is in the report's JSON.
type Proof struct {
	Status ProofStatus
	// Reason says why it is not proven.
	Reason string
	// PreExisting means that the test fails on the base of the change too.
	PreExisting bool
	// Command runs the test.
	Command string
	// TestPatch and FixPatch are for reading, and may be cut. `synod apply --finding` takes the whole change.
	TestPatch string
	FixPatch  string
}

// Evidence is a quote on which a finding rests.
type Evidence struct {
	Path  string
	Line  int
	Quote string
	// Checked means that synod has found the quote itself.
	Checked bool
}

// Question is something that an agent asks of the user. Answer it with [Run.Answer].
type Question struct {
	ID   string
	Text string
	// Options are suggested answers. Any other text will do too.
	Options []string
	// Blocking means that the agent cannot go on without the answer.
	Blocking bool
}

func newReport(r *record.Record) (*Report, error) {
	whole, err := store.Encode(r)
	if err != nil {
		return nil, err
	}
	report := &Report{
		ID: r.ID, Type: Type(r.Type), State: State(r.State), Gate: Gate(r.Gate), GateReasons: r.GateReasons(),
		WaitingFor: WaitReason(r.WaitingFor), Failure: r.Failure, Summary: r.Summary, Next: r.Next(), JSON: whole,
	}
	if r.Branch != nil {
		report.Branch = *r.Branch
	}
	for _, f := range r.Findings {
		report.Findings = append(report.Findings, newFinding(f))
	}
	for _, q := range run.OpenQuestions(r.Questions) {
		question := Question{ID: q.ID, Text: q.Text, Options: q.Options, Blocking: q.Blocking}
		report.Questions = append(report.Questions, question)
	}
	return report, nil
}

func newFinding(f analysis.Finding) Finding {
	finding := Finding{
		ID: f.ID, Title: f.Title, Detail: f.Detail, Severity: Severity(f.Severity), Status: Status(f.Status),
		Aside: Aside(f.Aside), Models: f.Models, Challenged: f.Challenged != nil && *f.Challenged, Corrects: f.Corrects,
	}
	for _, e := range f.Evidence {
		finding.Evidence = append(finding.Evidence, Evidence{Path: e.Path, Line: e.Line, Quote: e.Quote, Checked: e.Checked})
	}
	if p := f.Proof; p != nil {
		finding.Proof = &Proof{
			Status: ProofStatus(p.Status), Reason: p.Reason, PreExisting: p.Origin == analysis.OriginBase,
			Command: p.Command, TestPatch: p.TestPatch, FixPatch: p.FixPatch,
		}
	}
	return finding
}
