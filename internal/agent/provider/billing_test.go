package provider

import (
	"context"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/synod/synod/internal/proc"
)

func TestAStrayKeyPaysOnlyWhenTheCLISaysThatItHasNoLogin(t *testing.T) {
	for status, want := range map[string]struct {
		login    Login
		unset    []string
		patience time.Duration
	}{
		"exit 0":              {LoginPresent, []string{"KEY"}, time.Minute},
		"exit 1":              {LoginPresent, nil, time.Minute},
		"while :; do :; done": {LoginUnknown, []string{"KEY"}, 100 * time.Millisecond},
	} {
		ctx, cancel := context.WithTimeout(t.Context(), want.patience)
		setup := Installation{Command: []string{"/bin/sh", "-c"}, Shell: proc.Environment{"KEY=stray"}}.billing(ctx, []string{"KEY"}, status)
		cancel()
		require.Equal(t, want.login, setup.Login, status)
		require.Equal(t, want.unset, setup.Unset, status)
	}
}
