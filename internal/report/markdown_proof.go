package report

import (
	"fmt"
	"strings"

	"github.com/synod/synod/internal/analysis"
	"github.com/synod/synod/internal/run"
	"github.com/synod/synod/internal/run/record"
	"github.com/synod/synod/internal/text"
)

// medium is where a page is read, which decides how much of a proof it shows.
type medium int

const (
	inFile medium = iota
	// alone is inFile for a finding that is shown by itself.
	alone
	onScreen
	onForge
	// besideSuggestion is onForge for a comment that ends with the fix as a suggestion.
	besideSuggestion
)

func (m medium) showsAll() bool { return m == inFile || m == alone }

// A patch is cut after this many lines.
const maxScreenPatch, maxForgePatch = 12, 80

// proof shows as much of a proof as the medium has room for.
func (d *document) proof(r *record.Record, f analysis.Finding) {
	p := f.Proof
	switch {
	case p == nil:
	case !f.Proven():
		d.add(inline(notProven(p) + " " + proverWords(p)))
		d.blockedProof(p)
	case d.medium == onScreen:
		d.proofEssence(p)
	case d.medium.showsAll():
		d.wholeProof(p)
		d.add("To take the test and the fix: " + code(r.ApplyCommand(f.ID)))
	default:
		d.postedProof(p)
	}
}

// blockedProof shows a test that went from failing to passing, and the check that has kept it from being a proof.
func (d *document) blockedProof(p *analysis.Proof) {
	if !d.medium.showsAll() || p.FailedCheck() == nil {
		return
	}
	d.patch(testLead(p), p.TestPatch)
	d.patch("**The fix:**", p.FixPatch)
	d.output("**With the fix, this check fails**", p.FailedCheck(), transcript)
}

func (d *document) proofEssence(p *analysis.Proof) {
	d.output("**The test fails**", p.WithoutFix, shortTranscript)
	d.patch("**It passes with this fix:**", firstLines(shortPatchText(p.FixPatch), maxScreenPatch))
	d.add(inline(strings.Join(proofFacts(p), " ")))
}

func (d *document) wholeProof(p *analysis.Proof) {
	d.add("**Proof** by "+inline(p.Worker)+".", prose(p.Summary))
	d.patch(testLead(p), p.TestPatch)
	d.output("**Without the fix, it fails**", p.WithoutFix, transcript)
	d.patch("**The fix:**", p.FixPatch)
	d.output("**With the fix, it passes**", p.WithFix, transcript)
	d.add(bullets(proofFacts(p), inline))
	if p.Origin != analysis.OriginChange {
		d.output("**On the base**", p.OnBase, shortTranscript)
	}
}

// postedProof is short, since the findings that have no line share the review's body.
func (d *document) postedProof(p *analysis.Proof) {
	d.patch(testLead(p), firstLines(p.TestPatch, maxForgePatch))
	d.output("**Without the fix, it fails**", p.WithoutFix, shortTranscript)
	if d.medium != besideSuggestion {
		d.patch("**The fix:**", firstLines(p.FixPatch, maxForgePatch))
	}
	d.output("**With the fix, it passes**", p.WithFix, shortTranscript)
	d.add(bullets(proofFacts(p), inline))
}

// testLead names the files, since a test that was there already has no patch.
func testLead(p *analysis.Proof) string {
	if p.TestPatch == "" {
		return "**The test** is in " + code(text.Capped(p.Tests, 10)) + "."
	}
	return "**The test:**"
}

func (d *document) patch(lead, patch string) {
	d.add(lead)
	if patch != "" {
		d.add(fenced("diff", strings.Trim(text.Safe(patch), "\n")+"\n"))
	}
}

func (d *document) output(lead string, r *run.Receipt, show func(*run.Receipt) string) {
	if r != nil {
		d.add(fmt.Sprintf("%s (%s):", lead, testCounts(r)), codeBlock(show(r)))
	}
}
