package run

import (
	"testing"

	"github.com/stretchr/testify/require"
)

func TestARunWaitsOnlyWhileEveryChildIsIdle(t *testing.T) {
	login := Wait{For: ForLogin, Worker: "a", Stage: "left"}
	limit := Wait{For: ForLimit, Worker: "a", Stage: "right"}
	p := NewProgress(Foundation{})
	p.Children = []string{"left", "right"}
	after := func(notice Notice) State {
		p.Post(notice)
		state, _ := p.State()
		return state
	}
	left, right := &Idle{Part: "left", Waits: []Wait{login}}, &Idle{Part: "right", Waits: []Wait{limit}}

	require.Equal(t, Running, after(Notice{Opens: []Wait{login, limit}}))
	require.Equal(t, Running, after(Notice{Idle: left}))
	require.Equal(t, Waiting, after(Notice{Idle: right}))
	require.Equal(t, Running, after(Notice{Closes: []Wait{limit}}))
	require.Equal(t, Running, after(Notice{Idle: right}), "its word came after the wait's end")
	require.Equal(t, Running, after(Notice{Opens: []Wait{limit}}), "the same wait again needs its word again")
	require.Equal(t, Waiting, after(Notice{Idle: right}))
	require.Equal(t, Running, after(Notice{Idle: &Idle{Part: "right"}}))
}
