package report

import (
	"fmt"
	"slices"
	"strings"

	"github.com/synod/synod/internal/build"
	"github.com/synod/synod/internal/run"
	"github.com/synod/synod/internal/run/record"
)

const rejectionsHelp = "A failed criterion or a serious finding stands for as long as the files are the same, " +
	"and no verifier is asked again. Change them, or waive it with %s."

func (d *document) rejections(r *record.Record) {
	if len(r.Rejections) == 0 {
		return
	}
	d.add("## Earlier rejections", bullets(r.Rejections, rejectionLine))
	if r.Gate == run.GateFailed && r.Supervision == nil {
		d.add(fmt.Sprintf(rejectionsHelp, code("synod waive "+r.ID+" ID --reason TEXT")))
	}
}

func rejectionLine(j build.Rejection) string {
	parts := []string{rejectionSummary(j)}
	for _, criterion := range j.Criteria {
		title, _, _ := strings.Cut(criterion.Text, "\n")
		parts = append(parts, code(criterion.ID)+" "+inline(title+" ("+ruleReasons(criterion.Ruling)+")"))
	}
	for _, finding := range j.Findings {
		parts = append(parts, identified(finding))
	}
	return strings.Join(parts, " ")
}

func rejectionSummary(j build.Rejection) string {
	where := "run " + j.Run
	if j.Stage != "" {
		where = "stage " + j.Stage + " of " + where
	}
	return commitCode(j.Commit) + ", in " + inline(where+": "+j.Reason+".")
}

// identified is a finding with the id by which it is waived.
func identified(m run.Member) string { return code(m.ID) + " " + raised(m) }

// verdictsOnHandoff are the rejections of whole results, and of the very commits that go out.
func verdictsOnHandoff(r *record.Record) []build.Rejection {
	return slices.DeleteFunc(slices.Clone(r.Rejections), func(j build.Rejection) bool {
		goesOut := func(s build.StageRecord) bool {
			return s.Commit == j.Commit && slices.Contains(r.Handoff.Stages, s.ID)
		}
		return j.Stage != "" && !slices.ContainsFunc(r.Stages, goesOut)
	})
}
