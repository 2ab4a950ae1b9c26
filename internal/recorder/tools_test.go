package recorder

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/synod/synod/internal/run"
	"github.com/synod/synod/internal/run/record"
	"github.com/synod/synod/internal/run/state"
)

func TestTheReportSaysWhoCouldRunNoTests(t *testing.T) {
	call := func(seat string, kind run.Kind, commands run.Commands) record.Dispatch {
		return record.Dispatch{CallKey: run.CallKey{Worker: seat, Kind: kind}, Commands: commands}
	}
	r := &record.Record{Dispatches: []record.Dispatch{
		call("sandboxed", run.KindInitial, run.CommandsSandboxed),
		call("unknown", run.KindInitial, run.CommandsUnknown),
		call("lead", run.KindGroup, run.CommandsNone),
	}}
	require.Empty(t, commandNotes(r))

	r.Dispatches = append(r.Dispatches,
		call("codex", run.KindInitial, run.CommandsReadOnly), call("codex", run.KindReverify, run.CommandsReadOnly),
		call("claude", run.KindReverify, run.CommandsReadOnly), call("gemini", run.KindVerify, run.CommandsNone))
	notes := commandNotes(r)
	require.Len(t, notes, 2)
	require.Contains(t, notes[0], "No tests were run by gemini, which could run no commands")
	require.Contains(t, notes[1], "No tests were run by claude and codex, which could run only commands that read")
}

func TestUnknownToolCountsAreNotShownAsZero(t *testing.T) {
	texts := &Texts{Progress: &state.Progress{}}
	var unknown, none record.Dispatch
	texts.addTools(&unknown, state.Attempt{})
	texts.addTools(&none, state.Attempt{Commands: run.CommandsSandboxed})
	require.Nil(t, unknown.Tools)
	require.Equal(t, &run.ToolUse{}, none.Tools)
}
