package record

import (
	"fmt"

	"github.com/synod/synod/internal/run"
)

// moreTurns is how many further turns are offered to a run that has ended.
const moreTurns = 10

// ResumeCommand gives a supervised run that has ended further turns.
func (r *Record) ResumeCommand() string {
	return fmt.Sprintf("synod resume %s --max-turns %d", r.ID, max(r.Supervision.Turns+moreTurns, r.Supervision.MaxTurns))
}

// EndedShort reports whether a supervised run has ended with work that further turns could finish.
func (r *Record) EndedShort() bool {
	s := r.Supervision
	return s != nil && r.State.Closed() && s.Turns > 0 && s.Grounds == "" && r.Gate != run.GatePassed
}
