package activities

import (
	"os"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/synod/synod/internal/proc"
	"github.com/synod/synod/internal/run"
	"github.com/synod/synod/internal/store"
)

func TestOnlyACommandThatRanAndFailedReproduces(t *testing.T) {
	for name, test := range map[string]struct {
		exit   proc.Exit
		stderr string
		want   run.Receipt
	}{
		"it fails":          {proc.Exit{Ending: proc.Exited, Code: 1}, "", run.Receipt{ExitCode: 1, Reproduced: true}},
		"it passes":         {proc.Exit{Ending: proc.Exited}, "", run.Receipt{}},
		"it is not found":   {proc.Exit{Ending: proc.Exited, Code: 127}, "", run.Receipt{ExitCode: 127}},
		"it cannot be run":  {proc.Exit{Ending: proc.Exited, Code: 126}, "", run.Receipt{ExitCode: 126}},
		"it times out":      {proc.Exit{Ending: proc.TimedOut, Code: 1}, "", run.Receipt{ExitCode: -1, TimedOut: true}},
		"it is lost":        {proc.Exit{Ending: proc.Lost}, "", run.Receipt{ExitCode: -1}},
		"the sandbox fails": {proc.Exit{Ending: proc.Exited, Code: 1}, "bwrap: no", run.Receipt{ExitCode: 1}},
	} {
		job := proc.Folder(t.TempDir())
		require.NoError(t, os.WriteFile(job.Stdout(), []byte("a\xffb"), store.FileMode))
		require.NoError(t, os.WriteFile(job.Stderr(), []byte(test.stderr), store.FileMode))
		want := test.want
		want.Command, want.Commit = "make", "abc"
		want.Sandbox = run.Unconfined
		want.Output = "a\ufffdb" + test.stderr
		got := reproReceipt("make", "abc", job, test.exit)
		didNotRun := want.ExitCode != 0 && !want.Reproduced
		require.Equal(t, didNotRun, got.Tests.Outcome == run.TestsInconclusive, name)
		got.Tests = nil
		require.Equal(t, want, got, name)
	}
}
