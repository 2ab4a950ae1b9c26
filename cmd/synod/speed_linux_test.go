package main

import (
	"bufio"
	"bytes"
	"crypto/rand"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"

	"github.com/synod/synod/internal/agent/provider"
	"github.com/synod/synod/internal/store"
	"github.com/synod/synod/internal/testkit"
	"github.com/synod/synod/internal/workspace"
)

const step = 5 * time.Second

// BenchmarkSpeed prints the ratios that docs/speed.md gives. Run it with -benchtime 1x.
func BenchmarkSpeed(b *testing.B) {
	b.Run("review", benchReview)
	b.Run("findings", benchFindings)
	b.Run("second-review", benchSecondReview)
	b.Run("new-files", benchNewFiles)
	b.Run("large-files", benchLargeFiles)
	b.Run("large-repository", benchLargeRepository)
	b.Run("stored-runs", benchStoredRuns)
	b.Run("stages", benchStages)
	b.Run("many-runs", benchManyRuns)
	b.Run("idle", benchIdle)
	b.Run("turns", benchTurns)
	b.Run("peer", benchPeer)
}

func benchReview(b *testing.B) {
	k := newBench(b, 1000, step)
	calls := k.review() // fills the checkouts
	request := must(filepath.Glob(k.path("synod", "runs", "*", "calls", "alpha.initial.*", provider.RequestFile)))[0]
	script := k.time(1, "env", "SYNOD_REQUEST="+request, "sh", "-ec", "agent & agent & agent & wait; agent & agent & agent & agent & wait; agent")
	warm := median(3, func() { k.review() })
	k.run("synod", "server", "stop")
	cold := median(1, func() { k.review() })
	k.vars = append(k.vars, "STEP=0", "SAID=")
	k.report(map[string]float64{"x-script": warm / script, "s-more-when-cold": cold - warm, "calls": float64(calls), "calls-for-nothing": float64(k.review())})
}

// benchFindings counts in calls' time how long a person waits for the findings, and for the end of the run.
func benchFindings(b *testing.B) {
	k := newBench(b, 1000, step)
	k.review()
	var shown []float64
	ended := median(3, func() { shown = append(shown, k.secondsUntilSaid("the findings are settled", "synod", "review")) })
	slices.Sort(shown)
	last := gjson.Parse(k.run("synod", "status", "last", "--json"))
	temporal := k.dial(b)
	require.NoError(b, temporal.GetWorkflow(b.Context(), last.Get("id").Str, "").Get(b.Context(), nil))
	events := must(temporal.DescribeWorkflowExecution(b.Context(), last.Get("id").Str, "")).GetWorkflowExecutionInfo().GetHistoryLength()
	unsummarised := k.time(3, "synod", "review", "--report-writer", "off")
	k.report(map[string]float64{
		"calls/findings": shown[1] / step.Seconds(), "calls/end": ended / step.Seconds(), "calls/end-with-no-writer": unsummarised / step.Seconds(),
		"events/call": float64(events) / last.Get("dispatches.#").Float(),
	})
}

// secondsUntilSaid runs a command to its end, and returns how long it took to print those words as progress.
func (k *bench) secondsUntilSaid(words string, args ...string) (seconds float64) {
	cmd := k.command(args...)
	cmd.Env = slices.Concat(cmd.Env, k.vars)
	lines := bufio.NewScanner(must(cmd.StderrPipe()))
	began := time.Now()
	require.NoError(k, cmd.Start())
	for lines.Scan() {
		if strings.Contains(lines.Text(), words) {
			seconds = time.Since(began).Seconds()
		}
	}
	require.NoError(k, cmd.Wait())
	require.NotZero(k, seconds, "it never said so")
	return seconds
}

// timedGit logs when each git process began and ended.
const timedGit = "#!%s\nbegan=$EPOCHREALTIME; %s \"$@\"; code=$?; echo $began $EPOCHREALTIME >> %s; exit $code\n"

// benchLargeRepository times a second review with instant agents, and the git processes of a third.
func benchLargeRepository(b *testing.B) {
	k := newBench(b, 50_000, 0)
	first := median(1, func() { k.review() })
	k.run("sh", "-c", "echo // more >> calc.go; /bin/sync")
	status, second := k.time(9, "git", "status"), median(1, func() { k.review() })
	checkout := must(workspace.Discover(b.Context(), k.path("repo"))).Checkout(must(filepath.Glob(k.path("synod", "repos", "*", "checkouts", "1")))[0])
	there := k.time(9, "git", "-C", checkout.Work(), "status")
	audit := median(9, func() { require.Zero(b, must(checkout.CheckWrites(b.Context()))) })
	shim := fmt.Appendf(nil, timedGit, testkit.Program(b, "bash"), testkit.Program(b, "git"), k.path("git.log"))
	k.run("sh", "-c", "echo // more >> calc.go")
	require.NoError(b, errors.Join(os.Remove(k.path("bin", "git")), os.WriteFile(k.path("bin", "git"), shim, 0o700)))
	k.review()
	var inGit, began, ended float64
	for line := range strings.Lines(string(must(os.ReadFile(k.path("git.log"))))) {
		must(fmt.Sscan(line, &began, &ended))
		inGit += ended - began
	}
	k.report(map[string]float64{
		"x-status/audit": audit / there, "x-status/git-processes": inGit / status, "x-status/whole-review": second / status, "ms/status": status * 1000, "s/first-review": first,
	})
}

func benchStoredRuns(b *testing.B) {
	const runs = 5000
	k := newBench(b, 10, 0)
	k.review()
	home := store.At(k.path("synod"))
	model := must(home.Runs())[0]
	record := must(os.ReadFile(model.Path(store.RecordFile)))
	for range runs - 1 {
		folder := must(home.NewRun(false))
		require.NoError(b, os.WriteFile(folder.Path(store.RecordFile), bytes.ReplaceAll(record, []byte(model.ID), []byte(folder.ID)), 0o600))
	}
	k.run("synod", "server", "stop")
	first := median(1, func() { require.Equal(b, runs+1, strings.Count(k.run("synod", "list"), "\n")) })
	version := k.time(21, "synod", "version")
	k.report(map[string]float64{
		"x-version/status": k.time(21, "synod", "status") / version, "x-version/list": k.time(21, "synod", "list") / version,
		"x-version/first-list": first / version, "ms/version": version * 1000,
	})
}

func benchStages(b *testing.B) {
	k := newBench(b, 1000, step)
	build := func(stages int) float64 {
		var plan []byte
		for i := range stages {
			plan = fmt.Appendf(plan, "[[stages]]\nid = 's%d'\npaths = ['s%[1]d']\ncriteria = ['-']\nchecks = ['test -f s%[1]d']\n", i)
		}
		require.NoError(b, store.Write(k.path("plan.toml"), plan))
		common := []string{"--task", strings.ToLower(rand.Text()), "--workers", "alpha,beta", "--parallel", "8"}
		k.run(append([]string{"env", "STEP=0", "synod", "run", "implementation-planning", "--plan", k.path("plan.toml"), "--unattended"}, common...)...)
		return k.time(1, append([]string{"synod", "run", "implementation"}, common...)...)
	}
	first, one, eight := build(8), build(1), build(8)
	k.report(map[string]float64{"x-one-stage": eight / one, "x-one-stage/first-use": first / one, "s/one-stage": one})
}

// together does a thing so many times at once, and returns the seconds and the most megabytes that all processes took.
func (k *bench) together(times int, do func()) (seconds, peak float64) {
	var all sync.WaitGroup
	began, done := time.Now(), make(chan struct{})
	for range times {
		all.Go(do)
	}
	go func() { all.Wait(); close(done) }()
	for rest := 2 * time.Second; ; {
		select {
		case <-done:
			return time.Since(began).Seconds(), peak
		case <-time.After(rest):
			took := median(1, func() { peak = max(peak, megabytes(k.processes()...)) })
			rest = time.Duration(max(2, 10*took) * float64(time.Second)) // looking is costly itself
		}
	}
}

func benchManyRuns(b *testing.B) {
	k := newBench(b, 100, step)
	k.run("synod", "server", "start")
	fewSeconds, fewMegabytes := k.together(10, func() { k.review() })
	seconds, peak := k.together(100, func() { k.review() })
	k.report(map[string]float64{"x-ten/time": seconds / fewSeconds, "x-ten/memory": peak / fewMegabytes, "s/hundred": seconds, "MB/hundred": peak})
}

func benchIdle(b *testing.B) {
	const settle, watched = 30 * time.Second, time.Minute
	k := newBench(b, 100, 0)
	k.vars = append(k.vars, `SAID="questions": [{"text": "?", "blocking": true}]`)
	k.together(4, func() {
		for range 25 {
			k.run("synod", "review")
		}
	})
	require.Equal(b, 100, strings.Count(k.run("synod", "list"), "waiting"))
	pid := int(gjson.Get(k.run("synod", "server", "status", "--json"), "pid").Int())
	time.Sleep(settle)
	before := processorSeconds(pid)
	time.Sleep(watched)
	k.report(map[string]float64{"%-of-a-core": 100 * (processorSeconds(pid) - before) / watched.Seconds(), "MB": megabytes(pid)})
}

// benchTurns compares the last 50 of a supervised run's 300 turns with the first 50.
func benchTurns(b *testing.B) {
	final, longest := endure(b, 300)
	pace := func(from int) float64 {
		return final.Dispatches[from+50].StartedAt.Sub(final.Dispatches[from].StartedAt).Seconds() * 1000 / 50
	}
	(&bench{B: b}).report(map[string]float64{"ms/early-turn": pace(0), "ms/late-turn": pace(247), "events/longest-history": float64(longest)})
}
