package build

import (
	"testing"

	"github.com/stretchr/testify/require"
)

func TestAStepBelongsToOnePartAlone(t *testing.T) {
	name := StepName("check", StagePart("api"), 12)
	require.True(t, IsStepOf(name, StagePart("api")))
	require.False(t, IsStepOf(name, StagePart("ap")))
	require.False(t, IsStepOf("alpha.verify.0.1", "verify"), "a call is no step")
}
