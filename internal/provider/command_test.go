package provider

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/synod/synod/internal/proc"
)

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
