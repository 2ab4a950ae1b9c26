package control

import (
	"bytes"
	"encoding/json"
	"slices"

	"github.com/synod/synod/internal/run"
)

// Snapshot is the controls as they stand after the child's change of that number.
// The root's history keeps every snapshot, so one repeats no text that the child has been sent.
type Snapshot struct {
	Controls Controls `json:"desk"`
	Number   int      `json:"number"`
	// Detached means that the sender has continued as new since it started the child.
	Detached bool `json:"detached,omitempty"`
	// Partial means that Controls has only the questions which have changed, without the texts that were sent before,
	// and only the waivers that follow the first KeptWaivers, and likewise the stages' messages.
	Partial      bool `json:"partial,omitempty"`
	KeptWaivers  int  `json:"keptWaivers,omitempty"`
	KeptMessages int  `json:"keptMessages,omitempty"`
}

// NewSnapshot tells a child how the controls stand. sent is the copy that the child has, or nil if it has none.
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
	controls.Questions = changed
	controls.Waivers = controls.Waivers[kept:]
	told := min(len(sent.StageMessages), len(controls.StageMessages)) // none is ever taken back
	controls.StageMessages = controls.StageMessages[told:]
	return Snapshot{Controls: controls, Number: number, Partial: true, KeptWaivers: kept, KeptMessages: told}
}

// ForChild is a copy of the controls without what only the root acts on.
func (c *Controls) ForChild() Controls {
	controls := *c
	controls.Refusals, controls.Messages, controls.Amendments = nil, nil, nil
	controls.Declined = nil
	return run.Clone(controls)
}

// Equal reports whether two controls have the same content.
//
//workflowcheck:ignore The same value always has the same JSON.
func (c *Controls) Equal(other Controls) bool {
	one, _ := json.Marshal(c) // plain data, which cannot fail
	two, _ := json.Marshal(other)
	return bytes.Equal(one, two)
}

// Update brings a child's controls up to date.
func (c *Controls) Update(s Snapshot) {
	if !s.Partial {
		*c = s.Controls
		return
	}
	for _, changed := range s.Controls.Questions {
		q := c.Question(changed.ID)
		if q == nil {
			c.Questions = append(c.Questions, changed)
			continue
		}
		q.Blocking, q.AskedBy = changed.Blocking, changed.AskedBy
		if changed.Answer != nil {
			q.Answer = changed.Answer
		}
	}
	kept := min(max(s.KeptWaivers, 0), len(c.Waivers))
	s.Controls.Questions = c.Questions
	s.Controls.Waivers = slices.Concat(c.Waivers[:kept], s.Controls.Waivers)
	told := min(max(s.KeptMessages, 0), len(c.StageMessages))
	s.Controls.StageMessages = slices.Concat(c.StageMessages[:told], s.Controls.StageMessages)
	*c = s.Controls
}
