package recorder

import (
	"fmt"
	"slices"

	"github.com/synod/synod/internal/analysis"
	"github.com/synod/synod/internal/run/record"
)

// earlierProofNotes say of each standing finding that another review has proven whether that proof still counts.
func (t *Texts) earlierProofNotes(r *record.Record) []string {
	var notes []string
	for _, f := range r.Findings {
		i := slices.IndexFunc(t.Spec.Proofs.Earlier, func(p analysis.EarlierProof) bool { return p.Finding == f.ID })
		switch {
		case i < 0, !f.Status.Stands():
		case f.Proven() && f.Proof.Run != "":
			notes = append(notes, fmt.Sprintf("The proof of finding %s was made in run %s, on the same code.",
				f.ID, f.Proof.Run))
		case !f.Proven():
			notes = append(notes, fmt.Sprintf("Run %s had a proof of finding %s. It does not count here, since the code "+
				"has changed or that run's files have been removed.", t.Spec.Proofs.Earlier[i].Run, f.ID))
		}
	}
	return notes
}
