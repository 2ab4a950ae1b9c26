package main

import (
	"fmt"
	"os/exec"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/synod/synod/internal/store"
)

// newWorld is a script's world for a test that is written in Go.
func newWorld(tb testing.TB, agents ...string) (world, func(args ...string) *exec.Cmd) {
	tb.Helper()
	w := world(tb.TempDir())
	vars, err := w.furnish()
	require.NoError(tb, err)
	require.NoError(tb, store.Write(w.path("agents"), []byte(strings.Join(agents, "\n"))))
	tb.Cleanup(w.tearDown)
	return w, func(args ...string) *exec.Cmd {
		cmd := exec.CommandContext(tb.Context(), w.path("bin", args[0]), args[1:]...)
		cmd.Dir, cmd.Env = w.path("repo"), vars
		return cmd
	}
}

// standIn takes a fixed time and next to no processor, so what a review takes beyond that is synod's.
const standIn = `
sleep 1
ids=$(grep -o '"id": "[0-9a-f]*"' "$SYNOD_REQUEST" | sed 's/.*/{&, "verdict": "confirm", "evidence": [{"path": "calc.go", "quote": "calc"}]}/' | tr '\n' ,)
printf '{"summary": "-", "groups": [], "votes": [%s], "findings": [{"title": "-", "evidence": [{"path": "calc.go", "quote": "Mean"}]}]}' "${ids%,}"
`

// BenchmarkReview reports what a three-worker review of a repository with 1,000 files adds to
// the agents' own critical path: analysis, grouping, votes and summary, of one second each.
func BenchmarkReview(b *testing.B) {
	const criticalPath = 4 * time.Second
	w, command := newWorld(b)
	config := strings.ReplaceAll(userConfig, `["agent"]`, fmt.Sprintf(`["sh", "-c", %q]`, standIn))
	require.NoError(b, store.Write(w.path("synod", "config.toml"), []byte(config)))
	succeed := func(args ...string) string {
		out, err := command(args...).CombinedOutput()
		require.NoError(b, err, "%s", out)
		return string(out)
	}
	succeed("sh", "-ec", `git stash -q; git switch -q main
		for i in $(seq 998); do mkdir -p pkg$((i % 40)); seq $i $((i + 400)) > pkg$((i % 40))/file$i.txt; done
		git add -A; git commit -qm files; git switch -qC feature; git stash pop -q`)
	succeed("synod", "server", "start")
	review := func() time.Duration {
		began := time.Now()
		require.Contains(b, succeed("synod", "review"), "done · 3 confirmed")
		return time.Since(began) - criticalPath
	}

	first, later := review(), time.Duration(0)
	for b.Loop() {
		later += review()
	}
	b.ReportMetric(first.Seconds(), "s-added/first-review")
	b.ReportMetric(later.Seconds()/float64(b.N), "s-added/review")
}
