package agent

import (
	"errors"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/synod/synod/internal/run"
)

func TestTheOrderOfTheWriteCheckAndTheAnswer(t *testing.T) {
	for _, test := range []struct {
		kind                     run.Kind
		answered, violated, fail bool
		want                     string
	}{
		{kind: run.KindInitial, answered: true, want: "writes answer "},
		{kind: run.KindInitial, answered: true, violated: true, want: "writes "},
		{kind: run.KindInitial, answered: true, fail: true, want: "writes "},
		{kind: run.KindInitial, want: "writes "},
		{kind: run.KindExecute, answered: true, violated: true, want: "answer writes "},
		{kind: run.KindExecute, answered: true, fail: true, want: "answer "},
		{kind: run.KindExecute, want: "writes "},
	} {
		var steps string
		var failure error
		if test.fail {
			failure = errors.New("the disk is full")
		}
		checked, err := Call{Key: run.CallKey{Kind: test.kind}}.Check(test.answered,
			func() (bool, error) { steps += "writes "; return test.violated, failure },
			func() (Reply, error) { steps += "answer "; return Reply{}, failure },
		)
		require.Equal(t, test.want, steps)
		require.Equal(t, test.violated, checked.Violated)
		require.Equal(t, failure, err)
	}
}
