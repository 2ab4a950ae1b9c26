package control

import (
	"bytes"
	"encoding/json"
	"slices"

	"github.com/synod/synod/internal/run"
)

// Snapshot is the desk as it stands after the child's notice of that number.
// The root's history keeps every bulletin, so one repeats no text that the child has been sent.
type Snapshot struct {
	Controls Controls `json:"desk"`
	Number   int      `json:"number"`
	// Partial means that Controls has only the questions which have changed, without the texts that were sent before,
	// and only the waivers that follow the first KeptWaivers.
	Partial     bool `json:"partial,omitempty"`
	KeptWaivers int  `json:"keptWaivers,omitempty"`
}

// NewSnapshot tells a child how the desk stands. sent is the one that the child has, or nil if it has none.
func NewSnapshot(controls Controls, sent *Controls, number int) Snapshot {
	if sent == nil {
		return Snapshot{Controls: controls, Number: number}
	}
	var changed []run.Question
	for _, q := range controls.Questions {
		before := sent.Question(q.ID)
		if before == nil {
			changed = append(changed, q)
			continue
		}
		q.Text, q.Options, q.Criteria = "", nil, nil
		if before.Answer != nil { // an answer is never taken back
			q.Answer = nil
		}
		if q.Answer != nil || q.Blocking != before.Blocking || !slices.Equal(q.AskedBy, before.AskedBy) {
			changed = append(changed, q)
		}
	}
	kept := 0
	for kept < min(len(controls.Waivers), len(sent.Waivers)) && controls.Waivers[kept] == sent.Waivers[kept] {
		kept++
	}
	controls.Questions, controls.Waivers = changed, controls.Waivers[kept:]
	return Snapshot{Controls: controls, Number: number, Partial: true, KeptWaivers: kept}
}

// ForChild is a copy of the desk without what only the root acts on.
func (d *Controls) ForChild() Controls {
	controls := *d
	controls.Refusals, controls.Messages, controls.Amendments = nil, nil, nil
	return run.Clone(controls)
}

// Equal reports whether two desks say the same.
//
//workflowcheck:ignore The same value always has the same JSON.
func (d *Controls) Equal(other Controls) bool {
	one, _ := json.Marshal(d) // plain data, which cannot fail
	two, _ := json.Marshal(other)
	return bytes.Equal(one, two)
}

// Update brings a child's desk up to date.
func (d *Controls) Update(b Snapshot) {
	if !b.Partial {
		*d = b.Controls
		return
	}
	for _, changed := range b.Controls.Questions {
		q := d.Question(changed.ID)
		if q == nil {
			d.Questions = append(d.Questions, changed)
			continue
		}
		q.Blocking, q.AskedBy = changed.Blocking, changed.AskedBy
		if changed.Answer != nil {
			q.Answer = changed.Answer
		}
	}
	kept := min(max(b.KeptWaivers, 0), len(d.Waivers))
	b.Controls.Questions, b.Controls.Waivers = d.Questions, slices.Concat(d.Waivers[:kept], b.Controls.Waivers)
	*d = b.Controls
}
