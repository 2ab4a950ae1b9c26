package provider

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/synod/synod/internal/proc"
	"github.com/synod/synod/internal/run"
)

func TestACommandProviderMayCountItsToolCalls(t *testing.T) {
	for answer, want := range map[string]run.ToolUse{
		`{"summary": "s"}`: {},
		`{"tools": {"calls": 5, "denied": 1, "failed": 2}}`:  {Calls: 5, Denied: 1, Failed: 2},
		`{"tools": {"failed": 2}}`:                           {Calls: 2, Failed: 2},
		`{"tools": {"calls": 1, "denied": -1, "failed": 1}}`: {Calls: 1, Failed: 1},
		`{"tools": ["a section of a task type"]}`:            {},
	} {
		transcript, err := command{}.Read(strings.NewReader(answer), proc.Exit{Ending: proc.Exited})
		require.NoError(t, err)
		require.Equal(t, want, transcript.Tools, answer)
		require.Equal(t, answer, transcript.Text)
	}
}
