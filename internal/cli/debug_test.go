package cli

import (
	"io"
	"os"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/synod/synod/internal/console"
)

func TestABriefAfterTheDashesIsToldFromACommand(t *testing.T) {
	a := newApp(&console.Console{Err: io.Discard}, os.Environ())
	for arg, want := range map[string]bool{
		"-a brief": true, "checkout returns 500": true,
		"false": false, "git status now": false, "nosuchprogram": false, "pytst tests": false, "pytst -x tests": false,
		"cd sub and more": false, "A=1 make test": false, "(cd sub and make)": false,
	} {
		require.Equal(t, want, a.isBrief(t.Context(), arg), arg)
	}
}

func TestAnAgeTakesDaysAndWeeks(t *testing.T) {
	var flag age
	require.Zero(t, flag.ago())
	for value, want := range map[string]time.Duration{"0s": 0, "90m": 90 * time.Minute, "3d": 3 * day, "2w": 14 * day} {
		require.NoError(t, flag.Set(value))
		require.Equal(t, want, flag.Duration)
	}
	for _, value := range []string{"", "3", "-1h", "99999999d", "yesterday"} {
		require.Error(t, flag.Set(value), value)
	}
}
