package recorder

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/synod/synod/internal/agent"
	"github.com/synod/synod/internal/analysis"
	"github.com/synod/synod/internal/analysis/consensus"
	"github.com/synod/synod/internal/build/plan"
	"github.com/synod/synod/internal/run"
	"github.com/synod/synod/internal/run/record"
	"github.com/synod/synod/internal/text"
)

// proof joins what synod ran with what the workflow made of it. It is nil for a case that has had no attempt.
func (t *Texts) proof(c analysis.Case) *analysis.Proof {
	result := c.Proof
	if result.Status == "" {
		return nil
	}
	proof := read[analysis.Proof](t, result.File)
	proof.Status = result.Status
	proof.Worker = result.Call.Worker
	proof.JudgedBy = result.Judge.Worker
	proof.Reason = cmp.Or(result.Reason, proof.Reason)
	switch {
	case proof.Status == analysis.Proven:
		proof.Reason = ""
	case proof.JudgedBy != "":
		vote := t.opinions[opinionKey{result.Judge, c.ID}]
		proof.Reason += fmt.Sprintf(" %s did not confirm it with a quote that was found", proof.JudgedBy)
		if reason := text.Line(vote.Reason); reason != "" {
			proof.Reason += ": " + reason
		} else {
			proof.Reason += "."
		}
	}
	return &proof
}

// addFindingToProve gives a prover its finding, with what has been said against it and the last attempt.
func (t *Texts) addFindingToProve(input *agent.CallInput, cases []string) {
	terms := t.Spec.Proofs
	input.Order = &agent.BuildInput{Checks: plan.Commands(terms.Checks), Protected: terms.Protect}
	for _, c := range t.Progress.Cases {
		if slices.Contains(cases, c.ID) {
			input.Finding = new(t.ballotItem(c))
			input.Finding.Severity = consensus.Severity(c)
			input.Proof = withoutNames(t.proof(c))
		}
	}
}

// AddProofToJudge turns the input of a vote into that of a vote on a proof.
func (t *Texts) AddProofToJudge(input *agent.CallInput, file run.Ref) {
	input.Proof = withoutNames(read[*analysis.Proof](t, file))
	for i := range input.Findings {
		item := &input.Findings[i]
		item.For, item.Against = nil, nil
		if input.Proof != nil {
			item.Receipt = input.Proof.WithoutFix
		}
	}
}

// withoutNames keeps the seats from learning who has written what.
func withoutNames(proof *analysis.Proof) *analysis.Proof {
	if proof != nil {
		proof.Worker, proof.JudgedBy = "", ""
	}
	return proof
}

// proofCapNotes name what the cap has left out.
func (t *Texts) proofCapNotes(r *record.Record) []string {
	untried := 0
	for _, c := range t.Progress.Cases {
		if consensus.Provable(c) && c.Proof.Status == "" {
			untried++
		}
	}
	asked := t.Spec.Policy.Proofs.Wanted || t.Progress.Proofs > 0
	if !asked || untried == 0 || !r.State.Settled() || t.Progress.Budget.Obstacle() != "" {
		return nil
	}
	return []string{fmt.Sprintf("No proof was tried for %s. `synod reverify %s --prove` tries the next %d at most.",
		text.Count(untried, "standing finding"), r.ID, t.Spec.Policy.Proofs.Most)}
}
