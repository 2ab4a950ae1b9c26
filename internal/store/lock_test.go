package store

import (
	"context"
	"errors"
	"path/filepath"
	"slices"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestALockHasOneHolderAtATime(t *testing.T) {
	path := filepath.Join(t.TempDir(), "new", "lock")
	unlock, err := Lock(t.Context(), path)
	require.NoError(t, err)
	require.True(t, Held(path))
	_, taken := TryLock(path)
	require.False(t, taken)
	waiting, cancel := context.WithTimeout(t.Context(), 2*lockPoll)
	defer cancel()
	_, err = Lock(waiting, path)
	require.ErrorIs(t, err, context.DeadlineExceeded)

	unlock()
	require.False(t, Held(path))
	unlock, taken = TryLock(path)
	require.True(t, taken)
	require.True(t, Held(path))
	unlock()
}

func TestLookingAtALockDoesNotMakeItsFile(t *testing.T) {
	path := filepath.Join(t.TempDir(), "marker")
	require.False(t, Held(path))
	_, taken := TryLock(path)
	require.False(t, taken)
	require.NoFileExists(t, path)
}

func TestCallersAtTheSameTimeGetOneSecret(t *testing.T) {
	path := filepath.Join(t.TempDir(), "salt")
	secrets := make([]string, 4)
	errs := make([]error, len(secrets))
	var callers sync.WaitGroup
	for i := range secrets {
		callers.Go(func() { secrets[i], errs[i] = Secret(t.Context(), path) })
	}
	callers.Wait()
	require.NoError(t, errors.Join(errs...))
	require.NotEmpty(t, secrets[0])
	require.Len(t, slices.Compact(secrets), 1)
}

func TestAnEmptySecretIsMadeAgain(t *testing.T) {
	path := filepath.Join(t.TempDir(), "token")
	require.NoError(t, Write(path, nil))
	secret, err := Secret(t.Context(), path)
	require.NoError(t, err)
	require.NotEmpty(t, secret)
}
