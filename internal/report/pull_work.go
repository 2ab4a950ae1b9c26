package report

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/synod/synod/internal/build"
	"github.com/synod/synod/internal/build/plan"
	"github.com/synod/synod/internal/run"
	"github.com/synod/synod/internal/run/record"
	"github.com/synod/synod/internal/text"
)

// lineLimits are the lengths to which foreign texts in a list are cut, one after the other, until the list fits.
var lineLimits = []int{600, 200, 80, 40}

// proposal is the work that goes out in a pull request, whether stages or a supervised run made it.
type proposal struct {
	*record.Record
	option build.Option
	stages []build.StageRecord
	// pieces are the stages, the merge with the base and, last, the result as a whole.
	pieces []piece
	local  localPaths
	// limit is the most characters of one foreign text on a line.
	limit int
}

// piece is one commit with what is known for it and against it.
type piece struct {
	// label names a stage among several.
	label      string
	receipts   []run.Receipt
	criteria   []build.Criterion
	findings   []run.Statement
	suspects   []string
	outOfPlan  []build.OutOfPlanChange
	proof      *build.Proof
	acceptance *build.Acceptance
}

func newProposal(r *record.Record) proposal {
	p := proposal{Record: r, local: localPathsOf(r), limit: lineLimits[0]}
	if r.Plan != nil && r.Plan.Approval != nil {
		p.option, _ = plan.Choose(r.Plan.Plan, r.Plan.Approval.Option) // without it the stages speak for themselves
	}
	p.stages = without(r.Stages, func(s build.StageRecord) bool { return !slices.Contains(r.Handoff.Stages, s.ID) })
	result := resultPiece(r)
	for _, stage := range p.stages {
		own := piece{
			receipts: stage.Receipts, findings: statements(stage.Findings), suspects: stage.Suspects,
			outOfPlan: stage.OutOfPlan, proof: stage.Proof, acceptance: stage.Acceptance,
		}
		// A verdict on the result outranks that on a stage.
		own.criteria = without(stage.Criteria, func(c build.Criterion) bool { return hasCriterion(result.criteria, c.ID) })
		if len(p.stages) > 1 {
			own.label = cmp.Or(stage.Title, stage.ID)
		}
		p.pieces = append(p.pieces, own)
	}
	// The merge with the base is not pushed, so only what went wrong on it is news.
	onMerge := without(r.Handoff.MergeReceipts, func(r run.Receipt) bool { return r.Passed() && !r.Flaky })
	p.pieces = append(p.pieces, piece{receipts: onMerge}, result)
	return p
}

func resultPiece(r *record.Record) piece {
	switch s, v, earlier := r.Supervision, r.Verification, r.EarlierPass; {
	case s != nil:
		result := piece{
			receipts: latestReceipts(r), criteria: r.Criteria, suspects: s.Suspects, proof: r.Proof, acceptance: s.Acceptance,
		}
		for _, finding := range s.Findings {
			if finding.Stands() {
				result.findings = append(result.findings, finding.Statement)
			}
		}
		return result
	case v != nil:
		return piece{receipts: finalReceipts(r), criteria: r.Criteria, findings: statements(v.Findings), suspects: v.Suspects}
	case earlier != nil:
		return piece{
			receipts: earlier.Receipts, criteria: earlier.Criteria,
			findings: statements(earlier.Findings), suspects: earlier.Suspects,
		}
	default:
		return piece{}
	}
}

func statements(members []run.Member) []run.Statement {
	all := make([]run.Statement, len(members))
	for i, member := range members {
		all[i] = member.Statement
	}
	return all
}

func hasCriterion(criteria []build.Criterion, id string) bool {
	return slices.ContainsFunc(criteria, func(c build.Criterion) bool { return c.ID == id })
}

// partial reports whether some of the plan's stages stay behind, or have gone out before.
func (p proposal) partial() bool { return len(p.stages) < len(p.Stages) }

func (p proposal) inline(s string) string {
	return inline(text.Clip(text.Line(p.local.hide(s)), p.limit))
}

func (p proposal) code(s string) string { return code(text.Clip(text.Line(p.local.hide(s)), p.limit)) }

func (p proposal) prose(s string) string { return prose(p.local.hide(s)) }

// ofPieces gathers the lines of all pieces, and gives each once.
func (p proposal) ofPieces(lines func(piece) []string) []string {
	var all []string
	for _, own := range p.pieces {
		all = text.Union(all, lines(own))
	}
	return all
}

// labelled says which stage a line is about.
func (p proposal) labelled(own piece, line string) string {
	if own.label == "" {
		return line
	}
	return p.inline(own.label) + ": " + line
}

// group is a list with the words that lead into it.
type group struct {
	lead  string
	items []string
}

// fitted writes groups in at most room characters. It first shortens the foreign texts. If that is not enough, each
// group keeps an equal share, and counts what did not fit in it. So no group is ever dropped.
func (p proposal) fitted(list func(proposal) []group, room int) string {
	var groups []group
	for _, limit := range lineLimits {
		p.limit = limit
		groups = slices.DeleteFunc(list(p), func(g group) bool { return len(g.items) == 0 })
		whole := writeGroups(groups)
		if utf8.RuneCountInString(whole) <= room {
			return whole
		}
	}
	for i := range groups {
		groups[i] = groups[i].within(room / len(groups))
	}
	return writeGroups(groups)
}

func (g group) within(room int) group {
	const reserved, marker = 80, len("\n- ")
	room -= reserved + len(g.lead)
	for i, item := range g.items {
		room -= marker + utf8.RuneCountInString(item)
		if room < 0 {
			rest := fmt.Sprintf("There are %d more of this kind, for which there is no room.", len(g.items)-i)
			return group{g.lead, append(g.items[:i:i], rest)}
		}
	}
	return g
}

func writeGroups(groups []group) string {
	var d document
	for _, g := range groups {
		d.add(g.lead, bullets(g.items, func(item string) string { return item }))
	}
	return strings.TrimSpace(d.String())
}
