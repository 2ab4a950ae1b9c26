package cli

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/synod/synod/internal/client"
	"github.com/synod/synod/internal/console"
)

func TestHelpGroupsFlagsAndHidesIdleOnes(t *testing.T) {
	for command, flags := range map[string]struct{ shown, hidden []string }{
		"review":    {[]string{"--since", "--fail-on", "--prove"}, []string{"--executor", "--parallel", "--require-proof"}},
		"ship":      {[]string{"--executor", "--parallel", "--rounds"}, []string{"--fail-on", "--prove", "--report-writer"}},
		"supervise": {[]string{"--auditor", "--tests-by"}, []string{"--lead", "--rounds", "--max-attempts", "--host"}},
		"handoff":   {[]string{"--stages", "--workers"}, []string{"--pool", "--ci", "--executor", "--lens"}},
	} {
		help, _ := synod(t, client.Client{}, command+" --help")
		require.Contains(t, help, "\nWho does it:\n")
		for _, flag := range flags.shown {
			require.Contains(t, help, "  "+flag+" ", command)
		}
		for _, flag := range flags.hidden {
			require.NotContains(t, help, "  "+flag+" ", command)
			require.NoError(t, Parse([]string{command, flag + "=1"}), "it is still accepted")
		}
	}
}

func TestEveryFlagOfALongHelpHasItsGroup(t *testing.T) {
	for _, cmd := range newRootCommand(&app{Console: &console.Console{}}).Commands() {
		if cmd.Flags().Lookup("detach") != nil {
			require.NotContains(t, groupedFlags(cmd.LocalFlags()), "Other flags", cmd.Name())
		}
	}
}
