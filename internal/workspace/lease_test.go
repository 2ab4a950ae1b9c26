package workspace

import (
	"errors"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/synod/synod/internal/run"
	"github.com/synod/synod/internal/store"
)

func TestACheckoutStaysWithItsHolderUntilItIsReturnedOrTheRunCloses(t *testing.T) {
	home := store.At(t.TempDir())
	source := Open(run.Repository{Root: "/project", GitDir: "/project/.git"})
	lease := func(holder Holder) string {
		checkout, err := source.Lease(t.Context(), home, holder)
		require.NoError(t, err)
		return filepath.Base(checkout.Dir())
	}
	require.NoError(t, store.Write(home.OpenMarker("first"), nil))
	require.NoError(t, store.Write(home.OpenMarker("second"), nil))

	require.Equal(t, "1", lease(Holder{Run: "first", Seat: "a"}))
	require.Equal(t, "2", lease(Holder{Run: "first", Seat: "a", Stage: "s1"}))
	require.Equal(t, "1", lease(Holder{Run: "first", Seat: "a"}))

	require.NoError(t, source.Return(home, "first", "s1"))
	require.Equal(t, "2", lease(Holder{Run: "second", Seat: "a"}))
	require.Equal(t, "3", lease(Holder{Run: "second", Seat: "b"}))

	require.NoError(t, store.Remove(home.OpenMarker("first")))
	require.Equal(t, "1", lease(Holder{Run: "second", Seat: "c"}))

	reserved := source.Checkout(home.Repository(source.Repository, readerCheckoutsDir, "1"))
	require.NoError(t, Reserve(reserved.Work()))
	require.NoError(t, store.Remove(home.OpenMarker("second")))
	require.Equal(t, "2", lease(Holder{Run: "third", Seat: "a"}))
	require.NoError(t, IfIdle(t.Context(), home, reserved.Dir(), func() error { return errors.New("it would be deleted") }))
	long := time.Now().Add(-reservedFor)
	require.NoError(t, os.Chtimes(filepath.Join(reserved.Dir(), reservedFile), long, long))
	require.Equal(t, "1", lease(Holder{Run: "third", Seat: "b"}))
}
