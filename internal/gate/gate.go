// Package gate decides whether a run has passed. It passes because each of its obligations has evidence,
// never because nobody objected. Each workflow names the function that lists its obligations, such as OfStage.
// Workflows replay through this package, so it does no I/O.
package gate

import (
	"fmt"

	"github.com/synod/synod/internal/run"
	"github.com/synod/synod/internal/run/state"
	"github.com/synod/synod/internal/text"
)

// Worst is the gate that these obligations give: the worst of their statuses.
func Worst(obligations []run.Obligation) run.Gate {
	var gate run.Gate
	for _, o := range obligations {
		gate = worse(gate, o.Status)
	}
	return gate
}

// Of is the gate of a run as it stands, with its reasons. Only a run that went through all its phases has one.
// An analysis is judged again each time, since further votes and dismissals can follow its end.
func Of(p *state.Progress, policy run.Policy) (run.Gate, []run.Obligation) {
	switch {
	case !p.Outcome.Settled():
		return "", nil
	case p.Gate != "":
		return p.Gate, p.Obligations
	default:
		obligations := ofAnalysis(p, policy)
		return Worst(obligations), obligations
	}
}

// draft is an obligation that passes until something is found against it.
type draft struct{ run.Obligation }

func obligation(id run.ObligationID, text string) draft {
	return draft{run.Obligation{ID: id, Text: text, Status: run.GatePassed}}
}

func (d *draft) lacks(format string, args ...any) { d.note(run.GateUndecided, format, args...) }
func (d *draft) fails(format string, args ...any) { d.note(run.GateFailed, format, args...) }

// remarks adds a reason without changing the status.
func (d *draft) remarks(format string, args ...any) { d.note(run.GatePassed, format, args...) }

func (d *draft) note(status run.Gate, format string, args ...any) {
	d.Status = worse(d.Status, status)
	d.Reasons = append(d.Reasons, fmt.Sprintf(format, args...))
}

func worse(a, b run.Gate) run.Gate {
	for _, gate := range []run.Gate{run.GateFailed, run.GateUndecided, run.GatePassed} {
		if a == gate || b == gate {
			return gate
		}
	}
	return ""
}

// maxNamed bounds the ids in one reason.
const maxNamed = 10

// named puts a noun before a list of ids.
func named(one, many string, ids []string) string {
	if len(ids) == 1 {
		return one + " " + ids[0]
	}
	return many + " " + text.Capped(ids, maxNamed)
}
