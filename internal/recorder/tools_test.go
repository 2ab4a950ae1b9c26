package recorder

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/synod/synod/internal/run"
)

func TestTheReportSaysWhoCouldRunNoTests(t *testing.T) {
	call := func(seat string, kind run.Kind, commands run.Commands) run.Dispatch {
		return run.Dispatch{CallKey: run.CallKey{Worker: seat, Kind: kind}, Commands: commands}
	}
	r := &run.Record{Dispatches: []run.Dispatch{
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
	texts := &Texts{Progress: &run.Progress{}}
	var unknown, none run.Dispatch
	texts.addTools(&unknown, run.Attempt{})
	texts.addTools(&none, run.Attempt{Commands: run.CommandsSandboxed})
	require.Nil(t, unknown.Tools)
	require.Equal(t, &run.ToolUse{}, none.Tools)
}
