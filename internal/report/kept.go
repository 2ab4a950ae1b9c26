package report

import (
	"fmt"

	"github.com/synod/synod/internal/build"
)

// willKeep tells the user who is to approve a stage that it will keep an earlier commit.
func (d *document) willKeep(p *build.PlanRecord, option, stage string) {
	for _, kept := range p.Kept {
		if kept.Option != option || kept.Stage != stage || p.Approval != nil {
			continue
		}
		line := "**It is unchanged, and will keep** " + keptCommit(kept.Kept) + "."
		if kept.Recheck != "" {
			line += " That is checked and verified again, since " + inline(kept.Recheck) + "."
		}
		d.add(line)
	}
}

// hasKept says where a stage's work comes from, if from an earlier run.
func (d *document) hasKept(s build.StageRecord) {
	switch {
	case s.Kept == nil:
	case s.Kept.Recheck == "":
		d.add("It has kept " + keptCommit(*s.Kept) + ", with the verdict on it.")
	default:
		d.add("It starts from " + keptCommit(*s.Kept) + ", which is judged again, since " + inline(s.Kept.Recheck) + ".")
	}
}

func keptCommit(kept build.Kept) string {
	return fmt.Sprintf("commit %s of run %s", commitCode(kept.Commit), code(kept.Run))
}
