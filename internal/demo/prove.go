package demo

import (
	"bytes"
	"fmt"
	"os"
	"path"
	"path/filepath"

	"github.com/synod/synod/internal/run"
	"github.com/synod/synod/internal/store"
)

// scriptedProof is a test in sample/proofs, and the fix that makes it pass.
type scriptedProof struct {
	test, file, wrong, right, summary string
}

// proofs has them by the title of their finding.
var proofs = map[string]scriptedProof{
	lastPage.Title:   lastPageProof,
	roundsDown.Title: lastPageProof,
	noOrders.Title: {
		test: "no_orders_test.sh", file: "orders.sh",
		wrong: "average() {\n", right: "average() {\n  [ $# -gt 0 ] || set -- 0\n",
		summary: "The test asks for the average of no orders, and the fix makes that 0 again.",
	},
}

var lastPageProof = scriptedProof{
	test: "last_page_test.sh", file: "pages.sh",
	wrong: "$(($1 / page_size))", right: "$((($1 + page_size - 1) / page_size))",
	summary: "The test counts the pages for 25 orders, and the fix rounds up.",
}

// prove leaves a test and a fix in the checkout, for synod to run.
func (answer *reply) prove(item *run.Item) error {
	proof, scripted := proofs[item.Title]
	if !scripted {
		answer.Summary = "The script has no test for this finding."
		return nil
	}
	answer.Summary, answer.Command, answer.Tests = proof.summary, "sh "+proof.test, []string{proof.test}
	if err := proof.writeTest("."); err != nil {
		return err
	}
	return proof.writeFix(".")
}

func (p scriptedProof) writeTest(dir string) error {
	test, err := sample.ReadFile(path.Join("sample/proofs", p.test+".txt"))
	if err != nil {
		return err
	}
	return os.WriteFile(filepath.Join(dir, p.test), test, store.FileMode)
}

func (p scriptedProof) writeFix(dir string) error {
	file := filepath.Join(dir, p.file)
	code, err := os.ReadFile(file)
	if err != nil {
		return err
	}
	if !bytes.Contains(code, []byte(p.wrong)) {
		return fmt.Errorf("%s lacks the code that the script fixes", p.file)
	}
	return os.WriteFile(file, bytes.Replace(code, []byte(p.wrong), []byte(p.right), 1), store.FileMode)
}
