package fault

import (
	"fmt"
	"io/fs"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestAFaultKeepsItsCauseAndAdviceThroughWrapping(t *testing.T) {
	err := fmt.Errorf("load: %w", Usage("read %s: %w", "a.toml", fs.ErrNotExist).Next("create %s", "a.toml"))
	require.EqualError(t, err, "load: read a.toml: file does not exist")
	require.ErrorIs(t, err, fs.ErrNotExist)
	require.True(t, IsUsage(err))
	require.Equal(t, "create a.toml", NextStep(err))
}

func TestOtherErrorsAreNoUsageErrorsAndHaveNoAdvice(t *testing.T) {
	for _, err := range []error{nil, fs.ErrClosed, New("broken"), New("outer: %w", Usage("inner").Next("retry"))} {
		require.False(t, IsUsage(err), err)
		require.Empty(t, NextStep(err), err)
	}
}

func TestAdviseKeepsTheMessageAndTheKind(t *testing.T) {
	err := Advise(Usage("wrong"), "use 100%")
	require.EqualError(t, err, "wrong")
	require.True(t, IsUsage(err))
	require.Equal(t, "use 100%", NextStep(err))
	require.False(t, IsUsage(Advise(fs.ErrClosed, "open it")))
}
