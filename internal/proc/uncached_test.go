package proc

import (
	"testing"

	"github.com/stretchr/testify/require"
)

func TestUncachedTestsKeepTheUsersFlags(t *testing.T) {
	require.Equal(t, []string{"GOFLAGS=-count=1"}, Environment{}.UncachedTests())
	require.Equal(t, []string{"GOFLAGS=-mod=mod -count=1"}, Environment{"GOFLAGS=-mod=mod"}.UncachedTests())
	require.Empty(t, Environment{"GOFLAGS=-count=3"}.UncachedTests())
}
