package recorder

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/synod/synod/internal/run"
	"github.com/synod/synod/internal/run/control"
	"github.com/synod/synod/internal/run/frozen"
	"github.com/synod/synod/internal/run/record"
	"github.com/synod/synod/internal/run/state"
	"github.com/synod/synod/internal/store"
	"github.com/synod/synod/internal/workspace"
)

func TestAGapSaysWhatIsMissingAndWhy(t *testing.T) {
	vote := run.CallKey{Worker: "beta", Kind: run.KindReverify, Round: 2, Attempt: 1}
	r := &record.Record{Dispatches: []record.Dispatch{
		{CallKey: vote, Error: &record.DispatchError{Code: "bad", Message: "it changed\na.go"}, Patch: "x.patch"},
	}}
	require.Equal(t,
		"The votes of beta on 2 findings in round 2 are missing "+
			"(bad: it changed a.go; its answer was set aside, and its patch is x.patch).",
		gapNote(state.Gap{Call: vote, Missed: []string{"a", "b"}}, r))
	require.Equal(t,
		"The verification on api by beta is missing (it had been left out earlier).",
		gapNote(state.Gap{Call: run.CallKey{Worker: "beta", Kind: run.KindVerify, Stage: "api", Attempt: 3}}, r))
}

func TestEachFileThatWasNotReviewedIsNamedOnce(t *testing.T) {
	tooLarge := run.Omission{Path: "dump", Reason: "too large"}
	r := &record.Record{
		Snapshot:   run.Snapshot{Omitted: []run.Omission{tooLarge}},
		Dispatches: []record.Dispatch{{}},
		Change: &run.Change{
			Files: []run.ChangedFile{
				{Path: "inline"}, {Path: "read", Overflow: true, ReadBy: []string{"alpha"}}, {Path: "unread", Overflow: true},
			},
			Excluded: []run.Omission{
				{Path: "a.lock", Reason: "lockfile"}, {Path: "logo", Reason: "binary"}, {Path: "b.lock", Reason: "lockfile"},
			},
			Unreadable: []run.Omission{{Path: "logo", Reason: "not text"}, tooLarge},
		},
	}
	require.Equal(t, []string{
		"Not in the snapshot (too large): dump.",
		"The diff is too large for one prompt. The prompts held 1 file; the agents were given a file with the other 2.",
		"Covered by the agents' own account only: read.",
		"Not covered, as no agent says that it read them: unread. Review them with --path.",
		"Not reviewed (lockfile): a.lock, b.lock.",
		"Not reviewed (not text): logo.",
	}, coverageNotes(r))
}

func TestAWaitSaysHowToEndIt(t *testing.T) {
	texts := &Texts{Spec: &frozen.Spec{ID: "r1"}, Progress: &state.Progress{}}
	obstacle := control.Obstacle{Detail: "X", Dir: "/w"}
	for reason, want := range map[run.WaitReason]string{
		run.ForSetup: "Stage api cannot go on: X. Fix it, then `synod resume r1`; this costs no attempt.",
		run.ForEdits: "Stage api is yours, in /w. `synod resume r1` takes in your edits.",
		run.ForConflict: "Stage api has a merge conflict in X. " +
			"Remove the markers in /w (`synod open r1`), then `synod resume r1`.",
		run.ForLogin: "beta is not logged in. " +
			"Log it in, then `synod resume r1`; add `--without beta` to go on without it.",
	} {
		wait := control.Wait{For: reason, Worker: "beta", Stage: "api", Obstacle: obstacle}
		require.Equal(t, []string{want}, texts.waitNote(wait))
	}
}

func TestAFileThatALaterCallCommitsIsNotReportedAsLost(t *testing.T) {
	texts := &Texts{Folder: store.At(t.TempDir()).Run("r")}
	work := func(attempt int, status run.CallStatus, writes workspace.WriteReport) record.Dispatch {
		key := run.CallKey{Worker: "alpha", Kind: run.KindExecute, Stage: "api", Attempt: attempt}
		require.NoError(t, store.WriteJSON(texts.Folder.Call(key, store.WriteReportFile), writes))
		return record.Dispatch{CallKey: key, Status: status, Untracked: writes.Untracked}
	}
	first := work(1, run.CallCompleted, workspace.WriteReport{Untracked: []string{"gen/", "a.log", "b.log"}})
	later := []record.Dispatch{
		work(2, run.CallViolation, workspace.WriteReport{Changed: []string{"a.log"}}),
		work(3, run.CallCompleted, workspace.WriteReport{Changed: []string{"gen/x.go", "b.log"}}),
	}
	// The first release stored no causes.
	require.Equal(t, []string{"Not committed from the work on api (ignored or no plain file): a.log."},
		texts.uncommittedNotes(first, later))
}

func TestARunWaitsForACallingAgentUnlessASubstituteHasItsSeat(t *testing.T) {
	seats := run.Seats{{Name: "alpha", Runner: run.RunnerNative}}
	waitsFor := func(substitute *run.Seat) run.WaitReason {
		open := state.Attempt{Key: run.CallKey{Worker: "alpha"}, StandIn: substitute}
		texts := &Texts{Spec: &frozen.Spec{Seats: seats}, Progress: &state.Progress{Attempts: []state.Attempt{open}}}
		var r record.Record
		texts.addCalls(&r)
		require.Len(t, r.Active, 1)
		return r.WaitingFor
	}
	require.Equal(t, run.ForCaller, waitsFor(nil))
	require.Empty(t, waitsFor(&run.Seat{Runner: run.RunnerCLI}))
}
