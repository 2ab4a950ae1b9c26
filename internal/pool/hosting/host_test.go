package hosting

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/synod/synod/internal/pool"
	"github.com/synod/synod/internal/run"
	"github.com/synod/synod/internal/run/frozen"
	"github.com/synod/synod/internal/run/record"
	"github.com/synod/synod/internal/store"
)

// newHosts returns two hosts that share storage, which holds these open runs.
func newHosts(t *testing.T, runs ...string) (a, b *Host) {
	t.Helper()
	shared := t.TempDir()
	host := func(name string) *Host {
		home := store.Home{Dir: t.TempDir(), Shared: shared, Hosting: true}
		return &Host{Home: home, Name: name, Queue: "queue-" + name, Capacity: 1}
	}
	a, b = host("a"), host("b")
	for _, id := range runs {
		require.NoError(t, store.WriteJSON(filepath.Join(shared, "runs", id, store.SpecFile), frozen.Spec{Format: run.Format}))
		require.NoError(t, store.Write(a.Home.OpenMarker(id), nil))
	}
	return a, b
}

// claim is for a run that is closing, which needs no provider.
func claim(t *testing.T, h *Host, lost *pool.Placement) pool.Placement {
	t.Helper()
	placement, err := h.Claim(t.Context(), pool.ClaimRequest{Run: "r", Lost: lost, Closing: true})
	require.NoError(t, err)
	return placement
}

func TestARunMovesOnlyFromThePlacementThatWasLost(t *testing.T) {
	a, b := newHosts(t, "r")
	first := claim(t, a, nil)
	require.Equal(t, pool.Placement{Host: "a", Queue: "queue-a"}, first)
	require.Equal(t, first, claim(t, b, nil))
	require.Equal(t, first, claim(t, a, &first), "a host that answers was only slow")

	second := claim(t, b, &first)
	require.Equal(t, pool.Placement{Host: "b", Queue: "queue-b", Before: []string{"a"}}, second)
	require.Equal(t, second, claim(t, a, &first), "that loss has been dealt with")
	require.ErrorIs(t, a.Enter(t.Context(), "r"), ErrMoved)
}

func TestAHostDeclinesWhenItIsFullOrDraining(t *testing.T) {
	a, b := newHosts(t, "r", "next")
	claim(t, a, nil)
	b.Drain()
	for want, h := range map[string]*Host{"a is full": a, "b is draining": b} {
		_, err := h.Claim(t.Context(), pool.ClaimRequest{Run: "next"})
		require.EqualError(t, err, want)
		require.ErrorAs(t, err, &Declined{})
	}
	require.NoFileExists(t, a.Home.Run("next").Path(store.PlacementFile))

	paused := record.Record{SchemaVersion: run.Format, State: run.Paused}
	require.NoError(t, store.WriteJSON(a.Home.Run("r").Path(store.RecordFile), paused))
	require.Zero(t, a.load(), "a run that waits for a person takes no room")
}

func TestAHostForgetsOnlyClosedRuns(t *testing.T) {
	a, _ := newHosts(t, "open", "closed")
	for _, id := range []string{"open", "closed"} {
		require.NoError(t, store.Write(a.Home.Run(id).Local("file"), nil))
	}
	require.NoError(t, os.Remove(a.Home.OpenMarker("closed")))
	require.NoError(t, a.Forget())
	require.NoDirExists(t, a.Home.Run("closed").Local())

	kept := a.Home.Run("open").Local("file")
	require.NoError(t, os.RemoveAll(a.Home.Shared))
	require.Error(t, a.Forget(), "without the storage, every run would look closed")
	require.FileExists(t, kept)
}
