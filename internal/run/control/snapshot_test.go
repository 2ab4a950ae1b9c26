package control

import (
	"testing"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/synod/synod/internal/run"
)

// delivered shares no memory with the root, as after a signal.
func delivered(s Snapshot) Snapshot {
	s.Controls = run.Clone(s.Controls)
	return s
}

func TestAChildHasTheRootsControlsAfterAnySnapshots(t *testing.T) {
	word := rapid.SampledFrom([]string{"a", "b", "c"})
	rapid.Check(t, func(t *rapid.T) {
		var root, child Controls
		var sent *Controls
		t.Repeat(map[string]func(*rapid.T){
			"ask": func(t *rapid.T) {
				asked := run.Question{Text: word.Draw(t, "text"), Blocking: rapid.Bool().Draw(t, "blocking")}
				asked.AskedBy = []string{word.Draw(t, "seat")}
				root.Post(Change{Asks: []run.Question{asked}})
			},
			"answer": func(t *rapid.T) {
				answer := AnswerQuestion{Question: rapid.SampledFrom([]string{"q1", "q2"}).Draw(t, "id"), Text: "yes"}
				if root.CheckAnswer(answer) == nil {
					root.Answer(answer)
				}
			},
			"waive": func(t *rapid.T) {
				root.Waive(Waive{Waiver: run.Waiver{ID: word.Draw(t, "id"), Reason: word.Draw(t, "reason")}})
			},
			"inform": func(t *rapid.T) {
				controls := root.ForChild()
				child.Update(delivered(NewSnapshot(controls, sent, 0)))
				sent = &controls
				require.True(t, child.Equal(controls), "%+v is not %+v", child, controls)
			},
		})
	})
}

func TestASnapshotRepeatsNoText(t *testing.T) {
	var root Controls
	root.Post(Change{Asks: []run.Question{{Text: "first"}, {Text: "second"}}})
	sent := root.ForChild()
	root.Answer(AnswerQuestion{Question: "q2", Text: "yes"})
	questions := NewSnapshot(root.ForChild(), &sent, 0).Controls.Questions
	require.Len(t, questions, 1)
	require.Empty(t, questions[0].Text)
	require.Equal(t, "yes", *questions[0].Answer)
}
