package intake

import (
	"github.com/synod/synod/internal/run"
	"github.com/synod/synod/internal/run/frozen"
)

// takeProofTerms freezes what proofs need in every analysis, since `synod reverify --prove` can ask for them later.
// What would make them impossible refuses only a run that is started with --prove.
func (d *draft) takeProofTerms() error {
	checks, err := d.checks()
	if err != nil && d.Prove {
		return err
	}
	d.spec.Proofs = frozen.ProofSpec{Checks: checks, Protect: d.protected()}
	policy := &d.spec.Policy.Proofs
	*policy = run.ProofPolicy{Wanted: d.Prove, Most: d.Config.MaxProofs.Value}
	switch {
	case err != nil:
		policy.Obstacle = "the project's checks were not trusted, or not valid, when it was started"
	case d.pooled() && !d.spec.NeedsSandbox():
		policy.Obstacle = "it does not demand a sandbox of the pool's hosts"
	case d.spec.Sandbox.Mechanism == run.Unconfined:
		policy.Obstacle = "it has no sandbox"
	}
	return nil
}
