package state

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/synod/synod/internal/run"
	"github.com/synod/synod/internal/run/control"
)

func TestARunWaitsOnlyWhileEveryChildIsIdle(t *testing.T) {
	login := control.Wait{For: run.ForLogin, Worker: "a", Stage: "left"}
	limit := control.Wait{For: run.ForLimit, Worker: "a", Stage: "right"}
	p := New(StartPoint{})
	p.Children = []string{"left", "right"}
	after := func(change control.Change) run.State {
		p.Post(change)
		state, _ := p.State()
		return state
	}
	left, right := &control.Idle{Part: "left", Waits: []control.Wait{login}}, &control.Idle{Part: "right", Waits: []control.Wait{limit}}

	require.Equal(t, run.Running, after(control.Change{Opens: []control.Wait{login, limit}}))
	require.Equal(t, run.Running, after(control.Change{Idle: left}))
	require.Equal(t, run.Waiting, after(control.Change{Idle: right}))
	require.Equal(t, run.Running, after(control.Change{Closes: []control.Wait{limit}}))
	require.Equal(t, run.Running, after(control.Change{Idle: right}), "its word came after the wait's end")
	require.Equal(t, run.Running, after(control.Change{Opens: []control.Wait{limit}}), "the same wait again needs its word again")
	require.Equal(t, run.Waiting, after(control.Change{Idle: right}))
	require.Equal(t, run.Running, after(control.Change{Idle: &control.Idle{Part: "right"}}))
}

func TestReopeningKeepsOutOnlyTheSeatsThatTheUserLeftOut(t *testing.T) {
	p := New(StartPoint{})
	p.Post(control.Change{Excludes: []string{"failed", "both"}})
	p.Resume(control.Resume{Without: []string{"both", "unwanted"}})
	p = run.Clone(p)
	p.Reopen(control.Reverify{})
	require.Equal(t, []string{"both", "unwanted"}, p.Excused)
}
