package main

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"

	"github.com/synod/synod/internal/cli"
	"github.com/synod/synod/internal/run"
	"github.com/synod/synod/internal/testkit"
)

// standIn is an agent that takes a fixed time and next to no processor. It raises one finding, confirms all, and writes its stage's file.
const standIn = `#!/bin/sh
sleep "$STEP"
ids=$(grep -o '"id": "[^"]*"' "$SYNOD_REQUEST" | sed 's/.*/{&, "verdict": "confirm", "status": "satisfied", "evidence": [{"path": "calc.go", "quote": "package calc"}]}/' | tr '\n' ,)
case $(grep -m1 '"kind"' "$SYNOD_REQUEST") in
*initial*) said=${SAID-'"findings": [{"title": "-", "evidence": [{"path": "calc.go", "quote": "func Mean"}]}]'} ;;
*reverify*) said="\"votes\": [${ids%,}]" ;;
*verify*) said="\"criteria\": [${ids%,}]" ;;
*execute*) echo done > "$(sed -n 's/.*"stageId": "\(.*\)".*/\1/p' "$SYNOD_REQUEST")" ;;
esac
echo "{\"summary\": \"-\", \"groups\": []${said:+, $said}}"
`

// released is synod as users build it. The test binary starts more slowly.
var released = sync.OnceValue(func() string {
	built := filepath.Join(filepath.Dir(scriptedAgent()), "released")
	check(exec.CommandContext(context.Background(), "go", "build", "-o", built, ".").Run())
	return built
})

// bench is a world with that binary, stand-ins for agents, the default sandbox, and a repository of so many files.
type bench struct {
	*testing.B
	world
	vars    []string
	command func(args ...string) *exec.Cmd
}

func newBench(b *testing.B, files int, step time.Duration) *bench {
	b.Helper()
	w, command := newWorld(b)
	k := &bench{B: b, world: w, command: command, vars: []string{fmt.Sprint("STEP=", step.Seconds()), "SYNOD_SANDBOX=auto", "GOGC="}}
	require.NoError(b, errors.Join(
		os.Remove(w.path("bin", "synod")), os.Symlink(released(), w.path("bin", "synod")),
		os.Remove(w.path("bin", "agent")), os.WriteFile(w.path("bin", "agent"), []byte(standIn), 0o700),
		os.Symlink(testkit.Tool(b, testkit.Bubblewrap), w.path("bin", "bwrap")),
	))
	const perFolder = 25
	for i := range files - 2 {
		dir := w.path("repo", fmt.Sprint("a", i/perFolder/perFolder), fmt.Sprint("b", i/perFolder))
		require.NoError(b, errors.Join(os.MkdirAll(dir, 0o700), os.WriteFile(fmt.Sprint(dir, "/f", i), bytes.Repeat(fmt.Appendln(nil, "line", i), 100), 0o600)))
	}
	k.run("sh", "-ec", "git add -A; git reset -q calc.go; git -c gc.auto=0 commit -qm files --allow-empty; git branch -f main; git repack -adq; sleep 1; git status -s")
	return k
}

func (k *bench) run(args ...string) string {
	k.Helper()
	var said bytes.Buffer
	cmd := k.command(args...)
	cmd.Env, cmd.Stderr = slices.Concat(cmd.Env, k.vars), &said
	out, err := cmd.Output()
	if exit, ok := errors.AsType[*exec.ExitError](err); err != nil && (!ok || exit.ExitCode() != int(cli.ExitWaiting)) {
		k.Errorf("%v: %v: %s", args, err, &said)
	}
	return string(out)
}

// median is the seconds that so many repetitions of a thing take in the middle.
func median(times int, do func()) float64 {
	var took []float64
	for range times {
		began := time.Now()
		do()
		took = append(took, time.Since(began).Seconds())
	}
	slices.Sort(took)
	return took[times/2]
}

func (k *bench) time(times int, args ...string) float64 {
	return median(times, func() { k.run(args...) })
}

// review returns how many calls it made.
func (k *bench) review() int {
	record := gjson.Parse(k.run("synod", "review", "--json"))
	if record.Get("state").Str != string(run.Done) {
		k.Errorf("the review ended %s", record.Get("state"))
	}
	return int(record.Get("dispatches.#").Int())
}

func (k *bench) report(figures map[string]float64) {
	k.ReportMetric(0, "ns/op")
	for unit, figure := range figures {
		k.ReportMetric(figure, unit)
	}
}

// megabytes is what processes hold, with the pages that they share divided among them.
func megabytes(pids ...int) (total float64) {
	for _, pid := range pids {
		rollup, _ := os.ReadFile(fmt.Sprintf("/proc/%d/smaps_rollup", pid))
		var kilobytes float64
		_, rest, _ := strings.Cut(string(rollup), "\nPss:")
		_, _ = fmt.Sscan(rest, &kilobytes) // a process that has ended holds nothing
		total += kilobytes / 1024
	}
	return total
}

func processorSeconds(pid int) float64 {
	const user, system, ticksPerSecond = 13, 14, 100
	stat := strings.Fields(string(must(os.ReadFile(fmt.Sprintf("/proc/%d/stat", pid)))))
	return float64(must(strconv.Atoi(stat[user]))+must(strconv.Atoi(stat[system]))) / ticksPerSecond
}
