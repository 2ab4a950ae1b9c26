package run

import (
	"testing"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"
)

// delivered shares no memory with the root, as after a signal.
func delivered(b Bulletin) Bulletin {
	b.Desk = Clone(b.Desk)
	return b
}

func TestAChildHasTheRootsDeskAfterAnyBulletins(t *testing.T) {
	word := rapid.SampledFrom([]string{"a", "b", "c"})
	rapid.Check(t, func(t *rapid.T) {
		var root, child Desk
		var sent *Desk
		t.Repeat(map[string]func(*rapid.T){
			"ask": func(t *rapid.T) {
				asked := Question{Text: word.Draw(t, "text"), Blocking: rapid.Bool().Draw(t, "blocking")}
				asked.AskedBy = []string{word.Draw(t, "seat")}
				root.Post(Notice{Asks: []Question{asked}})
			},
			"answer": func(t *rapid.T) {
				answer := AnswerQuestion{Question: rapid.SampledFrom([]string{"q1", "q2"}).Draw(t, "id"), Text: "yes"}
				if root.CheckAnswer(answer) == nil {
					root.Answer(answer)
				}
			},
			"waive": func(t *rapid.T) {
				root.Waive(Waive{Waiver: Waiver{ID: word.Draw(t, "id"), Reason: word.Draw(t, "reason")}})
			},
			"inform": func(t *rapid.T) {
				desk := root.ForChild()
				child.Update(delivered(NewBulletin(desk, sent, 0)))
				sent = &desk
				require.True(t, child.Equal(desk), "%+v is not %+v", child, desk)
			},
		})
	})
}

func TestABulletinRepeatsNoText(t *testing.T) {
	var root Desk
	root.Post(Notice{Asks: []Question{{Text: "first"}, {Text: "second"}}})
	sent := root.ForChild()
	root.Answer(AnswerQuestion{Question: "q2", Text: "yes"})
	questions := NewBulletin(root.ForChild(), &sent, 0).Desk.Questions
	require.Len(t, questions, 1)
	require.Empty(t, questions[0].Text)
	require.Equal(t, "yes", *questions[0].Answer)
}
