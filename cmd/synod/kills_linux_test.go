package main

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"

	"github.com/synod/synod/internal/config"
	"github.com/synod/synod/internal/run"
	"github.com/synod/synod/internal/run/record"
	"github.com/synod/synod/internal/store"
	"github.com/synod/synod/internal/testkit"
	"github.com/synod/synod/internal/testkit/fakeforge"
)

// These choose how many kills the harness deals out, and in which order.
const killsVariable, seedVariable = "SYNOD_TEST_KILLS", "SYNOD_TEST_SEED"

// outcome is what must be the same with faults and without.
type outcome struct {
	State                  run.State
	Gate                   run.Gate
	Findings, Asked, Calls []string
	Commits, Pulls         int
	// Pushed counts the remote's commits, and Revisions the sections that were added to a description.
	Pushed, Revisions int
	Tree              string
	Checks, Finished  int
}

// trial is one telling of a story, in a world of its own.
type trial struct {
	*testing.T
	world
	story
	command func(...string) *exec.Cmd
	// kills counts the faults by kind, and slowest is the longest time from the next command to the next sign of work.
	kills   map[string]int
	slowest time.Duration
}

// TestLongSeededKills tells each story once undisturbed, and then again and again under kills at random moments.
func TestLongSeededKills(t *testing.T) {
	testkit.Long(t)
	total, seed := must(strconv.Atoi(cmp.Or(os.Getenv(killsVariable), "16"))), must(strconv.ParseUint(cmp.Or(os.Getenv(seedVariable), "1"), 10, 64))
	upgrade := anotherBuild(t)
	for i, s := range stories {
		t.Run(s.name, func(t *testing.T) {
			t.Parallel()
			dice, kills, runs, slowest := rand.New(rand.NewPCG(seed, uint64(i))), map[string]int{}, 0, time.Duration(0)
			want := newTrial(t, s).tell(dice, 0, upgrade)
			require.Equal(t, run.Done, want.State)
			t.Logf("undisturbed: %+v", want)
			for left := (total + len(stories) - 1) / len(stories); left > 0 && !t.Failed(); runs++ {
				t.Run(strconv.Itoa(runs), func(t *testing.T) {
					k := newTrial(t, s)
					got := k.tell(dice, min(left, 6), upgrade)
					if k.kills["reboot"] > 0 { // what was under way is done again, or its last line may be missing from the log
						require.LessOrEqual(t, got.Finished, want.Finished, "a finished call was repeated")
						require.InDelta(t, want.Checks, got.Checks, float64(k.kills["reboot"]))
						got.Checks, got.Finished = want.Checks, want.Finished
					}
					require.Equal(t, want, got, "after %v", k.kills)
					for kind, n := range k.kills {
						left, kills[kind] = left-n, kills[kind]+n
					}
					slowest = max(slowest, k.slowest)
				})
			}
			t.Logf("%s: %d runs under %v; work went on within %s", s.name, runs, kills, slowest.Round(100*time.Millisecond))
		})
	}
}

// anotherBuild is the test binary with another build id.
func anotherBuild(t *testing.T) string {
	t.Helper()
	data := must(os.ReadFile(must(exec.LookPath("synod"))))
	data[bytes.Index(data, []byte("Go\x00\x00"))+8] ^= 1
	path := filepath.Join(t.TempDir(), "synod")
	require.NoError(t, os.WriteFile(path, data, 0o555))
	return path
}

func newTrial(t *testing.T, s story) *trial {
	t.Helper()
	w, command := newWorld(t, append(slices.Clone(s.agents), "* sleep 300ms")...)
	t.Cleanup(w.serveForge())
	require.NoError(t, os.Symlink(testkit.Tool(t, testkit.GH), w.path("bin", "gh")))
	k := &trial{T: t, world: w, story: s, kills: map[string]int{}, command: func(args ...string) *exec.Cmd {
		cmd := command(args...)
		cmd.Env = slices.Concat(cmd.Env, []string{"GH_TOKEN=dummy", "GH_TELEMETRY=false"})
		return cmd
	}}
	k.output("sh", "-ec", `git clone -q --bare -b main . $WORK/upstream; git remote add origin https://github.com/acme/calc
		git config url.$WORK/upstream.insteadOf https://github.com/acme/calc; touch $WORK/checks $WORK/calls $WORK/finished
		`+s.prepare)
	if s.name == run.TypeRevise {
		require.NoError(t, fakeforge.Command(t.Context(), string(w), "open", "feature", "main"))
	}
	return k
}

func (k *trial) output(args ...string) string {
	out, err := k.command(args...).CombinedOutput()
	require.NoError(k, err, "%s", out)
	return strings.TrimSpace(string(out))
}

func (k *trial) record() *record.Record {
	folders, _ := store.At(k.path("synod")).Runs()
	folders = slices.DeleteFunc(folders, func(f store.Folder) bool { return !f.Published() })
	if require.LessOrEqual(k, len(folders), 1); len(folders) == 0 {
		return nil
	}
	rec, err := folders[0].Record()
	require.NoError(k, err, "the record is corrupt")
	return rec
}

// tell does as a user would, who types the next command whenever the last has ended or was killed.
func (k *trial) tell(dice *rand.Rand, faults int, upgrade string) outcome {
	var said bytes.Buffer
	for began := time.Now(); ; {
		require.Less(k, time.Since(began), 4*time.Minute, "the run is stuck after %v:\n%s", k.kills, &said)
		before := k.record()
		args := k.next(before)
		if args == nil {
			return k.outcome(before)
		}
		if before != nil && before.WaitingFor != run.ForApproval {
			require.False(k, before.NeedsPerson(), "after %v: %v", k.kills, before.Notes)
		}
		cli := k.command(args...)
		cli.Stderr, cli.WaitDelay = &said, time.Second
		require.NoError(k, cli.Start())
		ended := make(chan struct{})
		go func() { _ = cli.Wait(); close(ended) }()
		k.awaitWork(before, ended)
		moment := time.After(time.Minute)
		if faults > 0 {
			moment = time.After(time.Duration(dice.Int64N(int64(2 * time.Second))))
		}
		select {
		case <-ended:
		case <-moment:
			if faults > 0 && k.strike(dice, upgrade) {
				faults--
			}
			_ = cli.Process.Kill()
			<-ended
		}
	}
}

// awaitWork measures how long the run takes to move again.
func (k *trial) awaitWork(before *record.Record, ended <-chan struct{}) {
	if before == nil || len(k.kills) == 0 {
		return
	}
	began, events := time.Now(), func(r *record.Record) string {
		return fmt.Sprint(r.State, r.Phase, r.Revision, len(r.Dispatches), len(r.Active), len(r.Receipts))
	}
	testkit.Await(func() bool {
		select {
		case <-ended:
			return true
		default:
			return events(k.record()) != events(before)
		}
	})
	k.slowest = max(k.slowest, time.Since(began))
}

// strike deals one fault, and reports whether it hit an open run. The caller then kills the command too.
func (k *trial) strike(dice *rand.Rand, upgrade string) bool {
	kind := []string{"command", "daemon", "daemon", "daemon", "upgrade", "reboot"}[dice.IntN(6)]
	if k.next(k.record()) == nil {
		return false
	}
	switch kind {
	case "daemon":
		if k.killDaemon(config.TemporalEmbedded) != nil {
			kind = "command"
		}
	case "upgrade":
		if link := k.path("bin", "synod"); must(os.Readlink(link)) == upgrade {
			upgrade = must(exec.LookPath("synod"))
		}
		require.NoError(k, errors.Join(os.Remove(k.path("bin", "synod")), os.Symlink(upgrade, k.path("bin", "synod"))))
	case "reboot":
		k.killAll()
	}
	k.kills[kind]++
	return true
}

// processes are those that the world has started: they name its folder, or work in it.
func (w world) processes() (pids []int) {
	for _, entry := range must(os.ReadDir("/proc")) {
		pid, _ := strconv.Atoi(entry.Name())
		command, _ := os.ReadFile(filepath.Join("/proc", entry.Name(), "cmdline"))
		dir, _ := os.Readlink(filepath.Join("/proc", entry.Name(), "cwd"))
		if pid > 0 && pid != os.Getpid() && strings.Contains(string(command)+dir, string(w)+"/") {
			pids = append(pids, pid)
		}
	}
	return pids
}

// killAll stops every process before it kills any, as a power cut gives none the time to react.
func (w world) killAll() {
	for pids := w.processes(); len(pids) > 0; pids = w.processes() {
		for _, signal := range []syscall.Signal{syscall.SIGSTOP, syscall.SIGKILL} {
			for _, pid := range append(pids, w.processes()...) {
				_ = syscall.Kill(pid, signal)
			}
		}
	}
}

func (k *trial) outcome(r *record.Record) outcome {
	lines := func(file string) int { return bytes.Count(must(os.ReadFile(k.path(file))), []byte("\n")) }
	o := outcome{State: r.State, Gate: r.Gate, Checks: lines("checks"), Finished: lines("finished")}
	for _, f := range r.Findings {
		o.Findings = append(o.Findings, fmt.Sprint(f.ID, f.Title, f.Status, f.Severity, f.Proven()))
	}
	for _, asked := range r.Asked {
		o.Asked = append(o.Asked, fmt.Sprint(asked.Question, asked.Status, asked.Answer))
	}
	for _, d := range r.Dispatches {
		if d.Error == nil || d.Error.Code != run.CodeLost || k.kills["reboot"] == 0 {
			o.Calls = append(o.Calls, fmt.Sprint(d.Worker, " ", d.Kind, " ", d.Round, " ", d.Stage, " ", d.Status))
		}
	}
	slices.Sort(o.Calls)
	started, _ := k.calls()
	require.Len(k, slices.Compact(slices.Sorted(slices.Values(started))), len(started), "a call started twice")
	if r.Branch != nil {
		o.Commits = must(strconv.Atoi(k.output("git", "rev-list", "--count", "--branches", "^main")))
		o.Tree = k.output("git", "rev-parse", *r.Branch+"^{tree}")
	}
	forge, _ := os.ReadFile(k.path("forge.json"))
	o.Pulls = int(gjson.GetBytes(forge, "pulls.#").Int())
	o.Revisions = bytes.Count(forge, []byte("synod revision"))
	o.Pushed = must(strconv.Atoi(k.output("git", "-C", k.path("upstream"), "rev-list", "--count", "--all")))
	k.output("synod", "server", "stop")
	require.True(k, testkit.Await(func() bool { return len(k.processes()) == 0 }), "processes are left")
	return o
}
