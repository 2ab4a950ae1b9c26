package activities

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/synod/synod/internal/run"
	"github.com/synod/synod/internal/run/frozen"
)

func TestARunThatNeedsASandboxNeverGoesOnWithoutOne(t *testing.T) {
	for _, spec := range []*frozen.Spec{{Confined: true}, {Policy: run.Policy{Repro: true}}} {
		_, err := sandboxConfig(spec)
		require.ErrorContains(t, err, "the run needs a sandbox")

		spec.Sandbox = run.SandboxConfig{Mechanism: run.Landlock, Offline: true}
		sandbox, err := sandboxConfig(spec)
		require.NoError(t, err)
		require.Equal(t, spec.Sandbox, sandbox)
	}
	sandbox, err := sandboxConfig(&frozen.Spec{})
	require.NoError(t, err)
	require.Equal(t, run.Unconfined, sandbox.Mechanism)
}
