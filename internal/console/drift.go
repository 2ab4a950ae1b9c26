package console

import (
	"strings"

	"github.com/synod/synod/internal/supervise"
)

func (p *Progress) observeDrift(s *supervise.Record) {
	if s == nil {
		return
	}
	for _, audit := range s.Drift {
		switch audit.Course {
		case supervise.Drifted:
			p.once("drift after turn %d: %s", audit.Turn, strings.Join(audit.Titles(), "; "))
		case supervise.OnCourse:
			p.once("on course after turn %d", audit.Turn)
		default:
			p.once("the drift audit after turn %d settled nothing: %s", audit.Turn, audit.Reason)
		}
	}
}
