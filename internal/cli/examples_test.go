package cli

import (
	"strings"
	"testing"

	"github.com/kballard/go-shellquote"
	"github.com/spf13/cobra"
	"github.com/stretchr/testify/require"

	"github.com/synod/synod/internal/console"
)

func TestEveryCommandHasExamplesThatParse(t *testing.T) {
	for line := range strings.Lines(examples) {
		_, own, _ := strings.Cut(line, "synod ")
		args, err := shellquote.Split(own)
		require.NoError(t, err)
		require.NoError(t, Parse(args), line)
	}
	var visit func(*cobra.Command)
	visit = func(parent *cobra.Command) {
		for _, cmd := range parent.Commands() {
			require.True(t, cmd.Hidden || cmd.Example != "", cmd.CommandPath())
			visit(cmd)
		}
	}
	visit(newRootCommand(&app{Console: &console.Console{}}))
}
