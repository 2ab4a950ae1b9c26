package activities

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"syscall"
	"testing"

	"github.com/stretchr/testify/require"
	"go.temporal.io/sdk/temporal"

	"github.com/synod/synod/internal/pool"
	"github.com/synod/synod/internal/pool/hosting"
	"github.com/synod/synod/internal/run"
	"github.com/synod/synod/internal/store"
)

func applicationError(t *testing.T, err error) *temporal.ApplicationError {
	t.Helper()
	var typed *temporal.ApplicationError
	require.ErrorAs(t, err, &typed)
	return typed
}

func TestAnErrorHasTheTypeThatTheWorkflowActsOn(t *testing.T) {
	for want, cause := range map[string]error{
		"Lost": errLost, "Moved": hosting.ErrMoved, "Full": syscall.ENOSPC, "Failed": errors.New("lost"),
	} {
		typed := applicationError(t, historyError(fmt.Errorf("a step: %w", cause), nil))
		require.Equal(t, want, typed.Type())
		require.True(t, typed.NonRetryable(), want)
	}
}

func TestADeclinedClaimIsRetried(t *testing.T) {
	host := &hosting.Host{Home: store.At(t.TempDir())}
	_, err := host.Claim(t.Context(), pool.ClaimRequest{Run: "unknown"})
	typed := applicationError(t, historyError(err, nil))
	require.Equal(t, "Declined", typed.Type())
	require.False(t, typed.NonRetryable())
}

func TestASecretIsHiddenBeforeAnErrorIsCut(t *testing.T) {
	for padding := maxMessage - 2*len(token); padding < maxMessage; padding += 7 {
		err := errors.New(strings.Repeat("x", padding) + token + strings.Repeat("y", maxMessage))
		message := applicationError(t, historyError(err, secrets)).Message()
		require.NotContains(t, message, token[:4])
		require.Less(t, len(message), maxMessage+10)
	}
}

func TestAResultThatNoHistoryCanKeepFails(t *testing.T) {
	repeat := bounded("repeat", func(_ context.Context, n int) (string, error) { return strings.Repeat("x", n), nil })
	const quotes = 2
	result, err := repeat(t.Context(), run.MaxPayload-quotes)
	require.NoError(t, err)
	require.Len(t, result, run.MaxPayload-quotes)

	result, err = repeat(t.Context(), run.MaxPayload-quotes+1)
	require.Empty(t, result)
	require.ErrorContains(t, err, `the result of the step "repeat" is larger than the 1792 KB`)
	require.True(t, applicationError(t, err).NonRetryable())
}

func TestAPanicIsFinalAndADetachedWorkerIsNot(t *testing.T) {
	a := &Activities{}
	_, err := withHeartbeat(a, func(context.Context, None) (None, error) { panic("oops") })(t.Context(), None{})
	require.ErrorContains(t, err, "a bug in synod: oops")
	require.True(t, applicationError(t, err).NonRetryable())

	ctx, cancel := context.WithCancel(t.Context())
	_, err = withHeartbeat(a, func(ctx context.Context, _ None) (None, error) {
		require.True(t, a.Working())
		cancel()
		return None{}, ctx.Err()
	})(ctx, None{})
	require.Equal(t, "Detached", applicationError(t, err).Type())
	require.False(t, applicationError(t, err).NonRetryable())
	require.False(t, a.Working())
}
