package report

import (
	"fmt"
	"slices"
	"strings"

	"github.com/synod/synod/internal/build"
	"github.com/synod/synod/internal/run"
)

// testProofLine says what the changed tests did on the starting commit. It has no command's output.
func testProofLine(p *build.Proof) string {
	if p == nil {
		return ""
	}
	sentences := []string{p.Reason}
	if p.Exemption != "" && p.Status != build.Proven {
		sentences = append(sentences, p.Exemption)
	}
	if p.Waiver != "" {
		sentences = append(sentences, "The proof is waived: "+p.Waiver)
	}
	return fmt.Sprintf("Proof of the tests: **%s**. %s", p.Status, inline(strings.Join(sentences, " ")))
}

// testProof adds the output of the runs that failed with the changed tests, so that a reader can see why they did.
func (d *document) testProof(p *build.Proof) {
	if p == nil {
		return
	}
	d.add(testProofLine(p))
	if d.medium == onScreen {
		return
	}
	for _, receipt := range failedOnStart(p) {
		d.runOnStart(receipt)
	}
}

func failedOnStart(p *build.Proof) []run.Receipt {
	if p == nil {
		return nil
	}
	return slices.DeleteFunc(slices.Clone(p.Runs), func(r run.Receipt) bool {
		return r.ExitCode == 0 || r.Commit != p.Commit
	})
}

func (d *document) runOnStart(receipt run.Receipt) {
	d.add("The starting commit with the changed tests gave this:", codeBlock(transcript(&receipt)))
}
