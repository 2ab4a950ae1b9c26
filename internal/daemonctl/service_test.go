package daemonctl

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/synod/synod/internal/proc"
	"github.com/synod/synod/internal/store"
)

func TestAServiceQuotesItsPathsAndHoldsNoKey(t *testing.T) {
	shell := proc.Environment{"HOME=/home/a", "MY_API_KEY=secret", "TMPDIR=/gone"}
	const executable = `/opt/100% "a&b"/synod`

	unit := NewService("linux", store.At("/state"), executable, shell)
	require.Regexp(t, `^/home/a/.config/systemd/user/synod-\w+\.service$`, unit.File)
	require.Contains(t, unit.Definition,
		"\nExecStart=\"/opt/100%% \\\"a&b\\\"/synod\" __keep\nEnvironment=\"HOME=/home/a\"\nRestart=on-failure\n")

	agent := NewService("darwin", store.At("/state"), executable, shell)
	require.Regexp(t, `^/home/a/Library/LaunchAgents/synod-\w+\.plist$`, agent.File)
	require.Contains(t, agent.Definition, "<string>/opt/100% &#34;a&amp;b&#34;/synod</string>")
	require.NotContains(t, agent.Definition, "secret")
}
