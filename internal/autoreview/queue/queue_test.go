package queue

import (
	"os"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/synod/synod/internal/autoreview"
	"github.com/synod/synod/internal/run"
	"github.com/synod/synod/internal/run/record"
	"github.com/synod/synod/internal/store"
)

var repo = run.Repository{Root: "/r", GitDir: "/r/.git"}

type fixture struct {
	*testing.T
	home store.Home
}

func newFixture(t *testing.T) fixture { return fixture{t, store.At(t.TempDir())} }

// update reads the log anew each time, as another process would.
func (f fixture) update(change func(*Log) error) {
	f.Helper()
	require.NoError(f, Update(f.Context(), f.home, autoreview.KeyOf(repo, ""), change))
}

func (f fixture) commit(branch string) Pending {
	p := Pending{Key: autoreview.KeyOf(repo, branch), Repository: repo, At: time.Now(), Quiet: time.Hour}
	p.Repository.Branch = branch
	f.update(func(l *Log) error {
		l.Branch(p).First = "first"
		return l.Add(p)
	})
	return p
}

func (f fixture) publish(id string, state run.State, calls ...*run.Usage) {
	r := record.Record{ID: id, State: state}
	for _, usage := range calls {
		var dispatch record.Dispatch
		dispatch.Usage = usage
		r.Dispatches = append(r.Dispatches, dispatch)
	}
	require.NoError(f, store.WriteJSON(f.home.Run(id).Path(store.RecordFile), r))
}

func (f fixture) confirm(p Pending) (id string) {
	f.update(func(l *Log) (err error) {
		id, err = l.Confirm(p)
		return err
	})
	return id
}

func (f fixture) review(branch, id string, state run.State, calls ...*run.Usage) {
	p := f.commit(branch)
	f.update(func(l *Log) error { return l.Reserve(p, id, time.Now()) })
	f.publish(id, state, calls...)
	require.Equal(f, id, f.confirm(p))
}

func (f fixture) settle() (working string) {
	f.update(func(l *Log) error {
		working = l.Settle()
		return nil
	})
	return working
}

func (f fixture) status(now time.Time) Status {
	status, err := StatusOf(f.home, repo, now)
	require.NoError(f, err)
	return status
}

func TestAStartThatDiedIsFoundAgainOnlyIfItsRunExists(t *testing.T) {
	f := newFixture(t)
	p := f.commit("a")
	f.update(func(l *Log) error { return l.Reserve(p, "never", time.Now()) })
	require.Empty(t, f.confirm(p))
	require.Len(t, All(f.home), 1)
	require.Zero(t, f.status(p.At).Spent)

	f.update(func(l *Log) error { return l.Reserve(p, "started", time.Now()) })
	f.publish("started", run.Running)
	require.Equal(t, "started", f.confirm(p))
	require.Empty(t, All(f.home))
	require.Empty(t, f.confirm(f.commit("a")))
}

func TestTheBudgetSpansBranchesAndOutlastsRunsAndAnUninstall(t *testing.T) {
	f := newFixture(t)
	now := time.Now()
	f.review("a", "priced", run.Done, &run.Usage{CostUSD: new(1.5)}, &run.Usage{EstimatedUSD: new(0.25)})
	f.review("b", "unpriced", run.Done, nil)
	f.review("b", "nocall", run.Done)
	f.settle()
	require.NoError(t, os.RemoveAll(f.home.Path("runs")))
	f.commit("c")
	dropped, err := Clear(t.Context(), f.home, repo)
	require.NoError(t, err)
	require.Len(t, dropped, 1)
	require.Empty(t, All(f.home))
	require.Equal(t, autoreview.Amount{Reviews: 2, USD: 1.75}, f.status(now).Spent)
	require.Zero(t, f.status(now.Add(48*time.Hour)).Spent)
}

func TestOnlyAReviewAtWorkHoldsUpTheNext(t *testing.T) {
	f := newFixture(t)
	f.review("a", "r", run.Running)
	require.NoError(t, store.Write(f.home.OpenMarker("r"), nil))
	require.Equal(t, "r", f.settle())
	f.publish("r", run.Paused)
	require.Empty(t, f.settle())
}

func TestTheCommitsOfAFailedReviewAreLeftForTheNext(t *testing.T) {
	for state, want := range map[run.State]string{run.Done: "", run.Cancelled: "", run.Failed: "first", run.Incomplete: "first"} {
		f := newFixture(t)
		f.review("a", "r", state, nil)
		require.Equal(t, want, f.status(time.Now()).Branches[0].First, state)
	}
}

func TestAFailureDropsNoLaterCommit(t *testing.T) {
	f := newFixture(t)
	earlier, later := f.commit("a"), f.commit("a")
	notice := Notice{Kind: Failed, Reason: "no agent"}
	require.NoError(t, Drop(t.Context(), f.home, earlier, notice))
	require.Equal(t, "starts in 1m0s, unless another commit comes", f.status(later.At.Add(59*time.Minute + time.Millisecond)).Branches[0].Notice.String())
	require.NoError(t, Drop(t.Context(), f.home, later, notice))
	require.Empty(t, All(f.home))
	require.Equal(t, "did not start: no agent", f.status(later.At).Branches[0].Notice.String())
}
