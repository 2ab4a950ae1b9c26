package run

import (
	"bytes"
	"encoding/json"
	"slices"
)

// Bulletin is the desk as it stands after the child's notice of that number.
// The root's history keeps every bulletin, so one repeats no text that the child has been sent.
type Bulletin struct {
	Desk   Desk `json:"desk"`
	Number int  `json:"number"`
	// Partial means that Desk has only the questions which have changed, without the texts that were sent before,
	// and only the waivers that follow the first KeptWaivers.
	Partial     bool `json:"partial,omitempty"`
	KeptWaivers int  `json:"keptWaivers,omitempty"`
}

// ForChild is a copy of the desk without what only the root acts on.
func (d *Desk) ForChild() Desk {
	desk := *d
	desk.Refusals, desk.Messages, desk.Amendments = nil, nil, nil
	return Clone(desk)
}

// Equal reports whether two desks say the same.
//
//workflowcheck:ignore The same value always has the same JSON.
func (d *Desk) Equal(other Desk) bool {
	one, _ := json.Marshal(d) // plain data, which cannot fail
	two, _ := json.Marshal(other)
	return bytes.Equal(one, two)
}

// NewBulletin tells a child how the desk stands. sent is the one that the child has, or nil if it has none.
func NewBulletin(desk Desk, sent *Desk, number int) Bulletin {
	if sent == nil {
		return Bulletin{Desk: desk, Number: number}
	}
	var changed []Question
	for _, q := range desk.Questions {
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
	for kept < min(len(desk.Waivers), len(sent.Waivers)) && desk.Waivers[kept] == sent.Waivers[kept] {
		kept++
	}
	desk.Questions, desk.Waivers = changed, desk.Waivers[kept:]
	return Bulletin{Desk: desk, Number: number, Partial: true, KeptWaivers: kept}
}

// Update brings a child's desk up to date.
func (d *Desk) Update(b Bulletin) {
	if !b.Partial {
		*d = b.Desk
		return
	}
	for _, changed := range b.Desk.Questions {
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
	b.Desk.Questions, b.Desk.Waivers = d.Questions, slices.Concat(d.Waivers[:kept], b.Desk.Waivers)
	*d = b.Desk
}
