package state

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/synod/synod/internal/build"
	"github.com/synod/synod/internal/run"
	"github.com/synod/synod/internal/run/control"
)

func TestSheddingKeepsWhatLaterCallsNeed(t *testing.T) {
	ended := time.Unix(1, 0)
	once := Attempt{Key: run.CallKey{Worker: "once", Attempt: 1}, EndedAt: ended}
	running := Attempt{Key: run.CallKey{Worker: "a", Attempt: 1}}
	p := &Progress{Attempts: []Attempt{once, running}}
	add := func() {
		key := run.CallKey{Worker: "a"}
		key.Attempt = p.NextAttempt(key)
		p.Attempts = append(p.Attempts, Attempt{Key: key, EndedAt: ended})
	}
	for range 38 {
		add()
	}
	_, shed := p.Shed()
	require.False(t, shed)

	add()
	p.Build.Earlier = []run.Ref{{Path: "receipt"}}
	past, shed := p.Shed()
	require.True(t, shed)
	require.Len(t, past.Attempts, 27)
	require.Equal(t, []run.Ref{{Path: "receipt"}}, past.Receipts)
	require.Empty(t, p.Build.Earlier)
	require.Len(t, p.Attempts, 14)
	require.Equal(t, []Attempt{once, running}, p.Attempts[:2])
	require.Equal(t, 41, p.NextAttempt(running.Key))
	require.Equal(t, 1, p.NextAttempt(run.CallKey{Worker: "a", Round: 2}))
}

func TestAVotersGapClosesOnceItHasVotedOnAllThatItMissed(t *testing.T) {
	p := &Progress{Gaps: []Gap{
		{Call: run.CallKey{Worker: "a", Kind: run.KindReverify}, Missed: []string{"x", "y"}},
		{Call: run.CallKey{Worker: "a", Kind: run.KindReport}},
	}}
	p.Heal("b", []string{"x", "y"})
	p.Heal("a", []string{"x"})
	require.Equal(t, []string{"y"}, p.Gaps[0].Missed)
	require.False(t, p.Complete())

	p.Heal("a", []string{"y"})
	require.Len(t, p.Gaps, 1)
	require.True(t, p.Complete(), "a missing summary leaves the result complete")
}

func TestClosingCutsShortWhatIsUnderWay(t *testing.T) {
	earlier, now := time.Unix(1, 0), time.Unix(2, 0)
	p := New(StartPoint{Stages: []build.Node{{State: build.StageRunning}, {State: build.StagePending}}})
	p.Attempts = []Attempt{{EndedAt: earlier}, {}}
	p.Waits = []control.Wait{{For: run.ForLimit}, {For: run.ForApproval}}
	_, reason := p.State()
	require.Equal(t, run.ForApproval, reason)

	p.Close(run.Cancelled, "", now)
	require.Equal(t, []Attempt{{EndedAt: earlier}, {EndedAt: now, Code: run.CodeCancelled}}, p.Attempts)
	require.Equal(t, []build.Node{{State: build.StageFailed}, {State: build.StagePending}}, p.Stages)
	require.Empty(t, p.Waits)
}
