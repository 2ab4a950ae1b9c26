package report

import (
	"fmt"
	"slices"

	"github.com/synod/synod/internal/build"
	"github.com/synod/synod/internal/run"
)

// acceptance shows the tests that another seat wrote, with the output of their run before the work,
// unless the proof has shown that command's failure already.
func (d *document) acceptance(a *build.Acceptance, proof *build.Proof) {
	if a == nil {
		return
	}
	d.acceptanceFacts(a)
	if a.Summary != "" {
		d.add(inline(fmt.Sprintf("What %s says of them: %s", a.Worker, a.Summary)))
	}
	shown := slices.ContainsFunc(failedOnStart(proof), func(r run.Receipt) bool { return r.Command == a.Command })
	if a.Before != nil && !shown {
		d.add(codeBlock(transcript(a.Before)))
	}
}

func (d *document) acceptanceFacts(a *build.Acceptance) {
	if a.Refusal != "" {
		d.add(inline(fmt.Sprintf("No acceptance tests by %s were frozen, since %s.", a.Worker, a.Refusal)))
	} else {
		d.add(inline("Acceptance tests, which "+a.Worker+" wrote before the work:"),
			bullets(a.Files, func(file build.FrozenFile) string { return code(file.Path) + ", SHA-256 " + code(file.SHA256) }))
	}
	if a.Refusal == "" && a.Before != nil && a.Before.Tests != nil {
		d.add(fmt.Sprintf("Before the work, %s %s.", code(a.Command), inline(beforeWork(*a.Before))))
	}
	d.list("The executor changed these, and synod put them back:", bullets(a.Restored, code))
	d.list("The user was asked:", bullets(a.Questions, func(q run.Question) string {
		if q.Answer == nil {
			return inline(q.Text) + " **No answer.**"
		}
		return inline(q.Text) + " **Answer:** " + inline(*q.Answer)
	}))
	if a.Released != "" {
		d.add(fmt.Sprintf("**The user released %s**, so its tests were not frozen and did not have to pass: %s",
			code(a.Check), inline(a.Released)))
	}
}

// beforeWork claims that tests failed only if their runner has said so.
func beforeWork(receipt run.Receipt) string {
	switch tests := receipt.Tests; tests.Outcome {
	case run.TestsFailed:
		return fmt.Sprintf("failed: %d failed and %d passed", tests.Failed, tests.Passed)
	case run.TestsInconclusive:
		return "could not run its tests, because " + tests.Reason
	default:
		return fmt.Sprintf("exited with code %d; synod does not know its runner, and goes by the exit code alone",
			receipt.ExitCode)
	}
}
