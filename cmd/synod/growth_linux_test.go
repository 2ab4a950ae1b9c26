package main

import (
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"

	"github.com/synod/synod/internal/store"
)

// These parts of BenchmarkSpeed show how the cost grows with the job.

// benchSecondReview has each of three seats raise 1,000 findings, and then the same again.
func benchSecondReview(b *testing.B) {
	const each = 1000
	k := newBench(b, 10, 0)
	var code strings.Builder
	for i := range each {
		fmt.Fprintf(&code, "value%d = %[1]d\n", i)
	}
	require.NoError(b, store.Write(k.path("repo", "values.py"), []byte(code.String())))
	for _, seat := range []string{"alpha", "beta", "gamma"} {
		var findings []string
		for i := range each {
			const finding = `{"title": "fault %s%d in value%[2]d", "evidence": [{"path": "values.py", "line": %d, "quote": "value%[2]d = %[2]d"}]}`
			findings = append(findings, fmt.Sprintf(finding, seat, i, i+1))
		}
		require.NoError(b, store.Write(k.path("repo", seat+".said"), []byte(`"findings": [`+strings.Join(findings, ",")+"]")))
	}
	const ownFindings = `SAID=$(cat "$(grep -m1 '"worker"' "$SYNOD_REQUEST" | sed 's/.*: "\(.*\)".*/\1/').said")`
	agent := strings.Replace(standIn, "sleep", ownFindings+"\nsleep", 1)
	require.NoError(b, os.WriteFile(k.path("bin", "agent"), []byte(agent), 0o700))
	k.run("sh", "-ec", "git add *.said; git commit -qm answers; git branch -f main")
	review := func() {
		require.EqualValues(b, 3*each, gjson.Get(k.run("synod", "review", "--json"), `findings.#(status=="confirmed")#|#`).Int())
	}
	first, second := median(1, review), median(1, review)
	k.report(map[string]float64{"x-first": second / first, "s/first": first})
}

// benchNewFiles times the intake alone, as a dry run.
func benchNewFiles(b *testing.B) {
	intake := func(files int) float64 {
		k := newBench(b, 2, 0)
		require.NoError(b, os.Mkdir(k.path("repo", "new"), 0o700))
		for i := range files {
			require.NoError(b, os.WriteFile(k.path("repo", "new", fmt.Sprint("f", i)), fmt.Appendln(nil, i), 0o600))
		}
		k.run("sh", "-ec", "git add -A; git -c gc.auto=0 commit -qm files")
		return k.time(3, "synod", "review", "--dry-run")
	}
	few, many := intake(3000), intake(30_000)
	(&bench{B: b}).report(map[string]float64{"x-3000": many / few, "s/3000": few})
}

// benchLargeFiles gives what a file of 200 MB adds to the most memory that the command and the daemon hold.
func benchLargeFiles(b *testing.B) {
	const small, large = 10, 20_000_000 // lines of ten bytes
	figures := map[string]float64{}
	for name, args := range map[string][]string{
		"input":  {"synod", "debug", "why", "--input", "../big.txt"},
		"change": {"sh", "-ec", "mv ../big.txt .; git add big.txt; exec synod review"},
	} {
		commandBefore, daemonBefore := peaks(b, small, args)
		command, daemon := peaks(b, large, args)
		figures["MB/"+name+"-command"], figures["MB/"+name+"-daemon"] = command-commandBefore, daemon-daemonBefore
	}
	(&bench{B: b}).report(figures)
}

// peaks are in megabytes. That of the command is that of its largest process, which may be git.
func peaks(b *testing.B, lines int, args []string) (command, daemon float64) {
	b.Helper()
	const first = 100_000_000
	k := newBench(b, 2, 0)
	k.run("sh", "-ec", fmt.Sprintf("seq %d %d > ../big.txt", first, first+lines-1))
	k.run("synod", "server", "start")
	cmd := k.command(args...)
	cmd.Env = slices.Concat(cmd.Env, k.vars, []string{fmt.Sprintf(
		`SAID="findings": [{"title": "-", "evidence": [{"path": "calc.go", "quote": "func Mean"}, {"path": "input/big.txt", "quote": "%d"}]}]`, first+lines/2)})
	out, err := cmd.CombinedOutput()
	require.NoError(b, err, "%s", out)
	usage, _ := cmd.ProcessState.SysUsage().(*syscall.Rusage)
	pid := gjson.Get(k.run("synod", "server", "status", "--json"), "pid").Int()
	status, errRead := os.ReadFile(fmt.Sprintf("/proc/%d/status", pid))
	_, rest, _ := strings.Cut(string(status), "VmHWM:")
	_, err = fmt.Sscan(rest, &daemon)
	require.NoError(b, errors.Join(errRead, err))
	k.run("synod", "server", "stop")
	return float64(usage.Maxrss) / 1024, daemon / 1024
}
