package client

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/synod/synod/internal/agent"
	"github.com/synod/synod/internal/agent/provider"
	"github.com/synod/synod/internal/analysis"
	"github.com/synod/synod/internal/run"
	"github.com/synod/synod/internal/run/record"
	"github.com/synod/synod/internal/store"
)

func TestWhoIsAsked(t *testing.T) {
	seats := run.Seats{{Name: "host", Runner: run.RunnerNative}, {Name: "a"}, {Name: "b"}, {Name: "c"}}
	votes := []analysis.Vote{{Worker: "b", Verdict: run.Refute}, {Worker: "c", Verdict: run.Confirm}}
	for name, c := range map[string]struct {
		finding              analysis.Finding
		leftOut              []string
		named, want, refusal string
	}{
		"who raised it":              {finding: analysis.Finding{RaisedBy: []string{"b"}, Votes: votes}, want: "b"},
		"who confirmed a host's":     {finding: analysis.Finding{RaisedBy: []string{"host"}, Votes: votes}, want: "c"},
		"not one that was left out":  {finding: analysis.Finding{RaisedBy: []string{"a"}}, leftOut: []string{"a"}, want: "b"},
		"unless it is named":         {leftOut: []string{"b"}, named: "b", want: "b"},
		"anyone, if nobody knows it": {want: "a"},
		"never the host":             {named: "host", refusal: "host is the calling agent"},
		"nobody unknown":             {named: "d", refusal: `no seat "d"`},
	} {
		seat, err := subject{Finding: c.finding}.seatFor(seats, c.leftOut, c.named)
		if c.refusal != "" {
			require.ErrorContains(t, err, c.refusal, name)
			continue
		}
		require.NoError(t, err, name)
		require.Equal(t, c.want, seat.Name, name)
	}
}

func TestAQuestionFollowsTheLastTurnOfTheRightConversation(t *testing.T) {
	folder := store.Folder{Dir: t.TempDir()}
	current := &record.Record{}
	made := func(worker string, kind run.Kind, round int, session string, answer agent.Answer) run.CallKey {
		key := run.CallKey{Worker: worker, Kind: kind, Round: round, Attempt: 1}
		current.Dispatches = append(current.Dispatches, record.Dispatch{CallKey: key})
		require.NoError(t, store.WriteJSON(folder.Call(key, store.ResultFile), provider.Transcript{Session: session}))
		require.NoError(t, store.WriteJSON(folder.Call(key, store.AnswerFile), answer))
		return key
	}
	followed := func(finding, seat string) run.CallKey {
		s := subject{Finding: analysis.Finding{Statement: run.Statement{ID: finding, Title: finding}}}
		call, _ := conversationAbout(folder, current, s, seat)
		return call
	}
	// The second finding has kept the id that an earlier review gave it.
	raised := made("a", run.KindInitial, 0, "one", agent.Answer{Findings: []run.Statement{{ID: "f"}, {ID: "new", Title: "g"}}})
	made("a", run.KindReverify, 1, "two", agent.Answer{Votes: []run.Opinion{{ID: "f"}}})
	voted := made("b", run.KindReverify, 1, "three", agent.Answer{Votes: []run.Opinion{{ID: "f"}}})
	require.Equal(t, raised, followed("f", "a"))
	require.Equal(t, raised, followed("g", "a"))
	require.Equal(t, voted, followed("f", "b"))
	require.Zero(t, followed("g", "b"))

	current.Asked = []analysis.Asked{{Number: 1, Finding: "f"}, {Number: 2, Finding: "g"}, {Number: 3, Finding: "f"}}
	asked := made("a", run.KindAsk, 1, "one", agent.Answer{})
	require.Equal(t, asked, followed("g", "a"), "a question about another finding has continued it")
	fresh := made("b", run.KindAsk, 2, "four", agent.Answer{})
	require.Equal(t, fresh, followed("g", "b"))
	made("a", run.KindAsk, 3, "", agent.Answer{})
	require.Equal(t, asked, followed("f", "a"), "a call that never began loses no conversation")
}
