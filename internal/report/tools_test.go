package report

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/synod/synod/internal/run"
	"github.com/synod/synod/internal/run/control"
	"github.com/synod/synod/internal/run/record"
)

func TestEveryFormatCountsTheToolCallsThatDidNotWork(t *testing.T) {
	r := recordSaying("x")
	r.Seats = run.Seats{{Name: "a", Role: run.Worker}, {Name: "b", Role: run.Worker}, {Name: "a", Role: run.Lead}}
	r.Dispatches = []record.Dispatch{
		{CallKey: run.CallKey{Worker: "a"}, Tools: &run.ToolUse{Calls: 4, Denied: 2}},
		{CallKey: run.CallKey{Worker: "a"}, Tools: &run.ToolUse{Calls: 3, Failed: 1}},
		{CallKey: run.CallKey{Worker: "b"}, Tools: &run.ToolUse{Calls: 5}},
	}
	for _, format := range []Format{Markdown, HTML} {
		page, err := Render(r, format)
		require.NoError(t, err)
		require.Contains(t, string(page), "7 (2 denied, 1 failed)")
		require.Contains(t, string(page), "12 (2 denied, 1 failed)")
	}
	require.Equal(t, []string{"a made 7 tool calls: 2 denied, 1 failed."}, ToolTrouble(r))
}

func TestTheHeadlineSaysWhyASeatWaits(t *testing.T) {
	r := &record.Record{State: run.Waiting, WaitingFor: run.ForLimit}
	for _, step := range []struct {
		cause run.Congestion
		want  string
	}{
		{run.Overload, "waiting for a provider to recover"},
		{run.RateLimit, "waiting for a rate limit to end"},
		{"", "waiting for a usage limit to end"},
	} {
		r.Waits = append(r.Waits, control.Wait{For: run.ForLimit, Cause: step.cause})
		require.Equal(t, step.want, Headline(r))
	}
}
