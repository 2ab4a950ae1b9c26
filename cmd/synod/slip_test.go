package main

import (
	"testing"

	"github.com/stretchr/testify/require"
)

func TestATerminalIsAskedAboutABriefThatIsACommit(t *testing.T) {
	t.Parallel()
	_, command := newWorld(t)
	for reply, want := range map[string]string{
		"\n":  `(?s)README.md.*command +synod review --commit HEAD\s*$`,
		"n\n": `command +synod review HEAD\s*$`,
	} {
		review := command("synod", "review", "HEAD", "--dry-run")
		terminal := onTerminal(t, review)
		terminal.on("Did you mean `--commit HEAD`", reply)
		terminal.on(want, "")
		require.NoError(t, review.Wait())
	}
}
