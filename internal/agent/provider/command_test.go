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

func TestACommandThatFailsWithNothingOnStderrIsExplained(t *testing.T) {
	for _, test := range []struct {
		printed string
		code    int
		want    string
	}{
		{"Starting.\nAPI Error: 529\n", 1, "exit status 1: API Error: 529"},
		{`{"throttled": true}`, exitUsageLimit, "exit status 75: it reports a rate limit"},
		{"", exitNoLogin, "exit status 77: it reports that it has no login"},
	} {
		exit := proc.Exit{Ending: proc.Exited, Code: test.code}
		transcript, err := command{}.Read(strings.NewReader(test.printed), exit)
		require.NoError(t, err)
		require.Equal(t, test.want, Conclude(transcript, exit, "").Message)
	}
}
