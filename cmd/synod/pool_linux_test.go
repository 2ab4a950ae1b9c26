package main

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"

	"github.com/synod/synod/internal/proc"
	"github.com/synod/synod/internal/store"
	"github.com/synod/synod/internal/testkit"
	"github.com/synod/synod/worker/daemon/clustertest"
)

// machine is one of a team's: a world of its own, with the cluster's settings and the shared storage.
type machine struct {
	world
	t       *testing.T
	command func(args ...string) *exec.Cmd
	worker  *exec.Cmd
}

func newMachine(t *testing.T, team []string, agents ...string) *machine {
	t.Helper()
	w, command := newWorld(t, agents...)
	return &machine{world: w, t: t, command: func(args ...string) *exec.Cmd {
		cmd := command(args...)
		cmd.Env = slices.Concat(cmd.Env, team)
		return cmd
	}}
}

// serve makes it a host, which has no checkout, and a secret of its own.
func (m *machine) serve(name string, flags ...string) *machine {
	require.NoError(m.t, os.RemoveAll(m.path("repo")))
	require.NoError(m.t, os.Symlink(testkit.Tool(m.t, testkit.Bubblewrap), m.path("bin", "bwrap")))
	require.NoError(m.t, store.Write(m.path("synod", "config.toml"), fmt.Appendf(nil, "%smax_calls = 20\n[confinement]\nwritable = [%q]\n", userConfig, m.path())))
	m.worker = m.command(append([]string{"synod", "worker", "--pool", path.Base(m.t.Name()), "--name", name}, flags...)...)
	log := must(os.Create(m.path("log")))
	m.worker.Dir, m.worker.Stderr, m.worker.Env = m.path(), log, append(m.worker.Env, "HOST_TOKEN=k3y-0f-"+name+"-4711", "SYNOD_SANDBOX=required")
	require.NoError(m.t, m.worker.Start())
	m.t.Cleanup(func() {
		m.killAll()
		if check(store.Remove(m.path("calls"))); m.t.Failed() { // its pids are those in the sandbox
			m.t.Logf("%s logged: %s", name, proc.Tail(log.Name(), 3000))
		}
	})
	m.awaitLog("ready")
	return m
}

func (m *machine) awaitLog(word string) {
	m.t.Helper()
	require.True(m.t, testkit.Await(func() bool { return strings.Contains(proc.Tail(m.path("log"), 1<<20), word) }), "no %q in the log", word)
}

func (m *machine) run(args ...string) string {
	m.t.Helper()
	var said bytes.Buffer
	cmd := m.command(args...)
	cmd.Stderr = &said
	out, err := cmd.Output()
	require.NoError(m.t, err, "%v: %s", args, &said)
	return strings.TrimSpace(string(out))
}

func (m *machine) start(args ...string) string {
	m.t.Helper()
	return m.run(slices.Concat([]string{"synod"}, args, []string{"--pool", path.Base(m.t.Name()), "--pool-timeout", "5s", "--workers", "alpha,beta", "--detach"})...)
}

// awaitCalls returns once so many calls with that start of a key have begun here.
func (m *machine) awaitCalls(n int, key string) {
	m.t.Helper()
	require.True(m.t, testkit.Await(func() bool { return strings.Count(proc.Tail(m.path("calls"), 1<<20), key) >= n }), "no %d of %s", n, key)
}

// outcome follows a run to its end.
func (m *machine) outcome(id, path string) string {
	m.t.Helper()
	return gjson.Get(m.run("synod", "watch", id, "--json"), path+"|@ugly").Raw
}

func TestLongPool(t *testing.T) {
	testkit.Long(t)
	temporal, team := clustertest.Start(t)
	team = append(team, store.SharedVariable+"="+t.TempDir())
	t.Run("failover", func(t *testing.T) {
		require.NoError(t, replayHistory(t.Context(), temporal, twentyRunsOutliveAHost(t, team), "pool-failover"))
	})
	t.Run("drain", func(t *testing.T) {
		require.NoError(t, replayHistory(t.Context(), temporal, aDrainRepeatsNothing(t, team), "pool-unclaimed"))
	})
}

func twentyRunsOutliveAHost(t *testing.T, team []string) (moved string) {
	agents := []string{
		"alpha.initial raise div", "*.reverify hold go", `*.initial sh 'echo $HOST_TOKEN; test -z "$(ls $SYNOD_SHARED_DIR/open)"'`,
		"*.execute.*.*.one sh 'echo 1 > one'", "*.execute.*.*.two hold go", "*.execute.*.*.two sh 'cp one two'",
		`*.execute turn 1 with '{"done": false}'`, "*.execute turn 1 sh 'echo 1 > n'", "*.execute turn 2 hold go", "*.execute turn 2 sh 'echo 2 >> n'",
	}
	laptop, doomed := newMachine(t, team), newMachine(t, team, agents...).serve("doomed", "--capacity", "10")
	require.NoError(t, store.Write(laptop.path("synod", "config.toml"), []byte(`backoff = "10ms"`)), "it has no provider")
	require.NoError(t, store.Write(laptop.path("plan.toml"), []byte(`stages = [{id = "one", paths = ["one"], criteria = ["-"], checks = ["test -f one"]},
		{id = "two", dependsOn = ["one"], paths = ["two"], criteria = ["-"], checks = ["test -f two"]}]`)))
	ship, supervised := laptop.start("ship", "--plan", "../plan.toml", "--unattended"), laptop.start("supervise", "Count", "--check", "grep 1 n")
	var reviews []string
	for len(reviews) < 8 {
		reviews = append(reviews, laptop.start("review"))
	}
	doomed.awaitCalls(8, "reverify")
	survivor := newMachine(t, team, agents...).serve("survivor", "--capacity", "10")
	for len(reviews) < 18 {
		reviews = append(reviews, laptop.start("review"))
	}
	doomed.awaitCalls(1, "execute.0.1.two")
	doomed.awaitCalls(1, "execute.0.2")
	survivor.awaitCalls(10, "reverify")
	doomed.killAll()
	require.NoError(t, errors.Join(os.RemoveAll(doomed.path("synod")), store.Write(survivor.path("go"), nil)))

	require.Equal(t, `["done","passed","survivor"]`, laptop.outcome(ship, "[state,gate,host]"))
	require.Equal(t, "1", laptop.run("git", "show", strings.Trim(laptop.outcome(ship, "branch"), `"`)+":two"))
	require.Equal(t, `["done","passed","survivor"]`, laptop.outcome(supervised, "[state,gate,host]"))
	for _, id := range reviews {
		require.Equal(t, `["done","survivor",["confirmed"]]`, laptop.outcome(id, "[state,host,findings.#.status]"))
	}
	finished := proc.Tail(doomed.path("finished"), 1<<20) + proc.Tail(survivor.path("finished"), 1<<20)
	for key, want := range map[string]int{"alpha.initial": 18, "beta.initial": 18, "reverify": 18, ".one\n": 2, ".two\n": 2, "execute.0.1\n": 1} {
		require.Equal(t, want, strings.Count(finished, key), "finished calls of %q", key)
	}

	t.Log("A third home reads it all, with no server, and takes the work into a clone of its own.")
	reader := newMachine(t, team[len(team)-1:])
	require.Len(t, gjson.Get(reader.run("synod", "list", "--json"), "@this").Array(), 20)
	for _, id := range reviews {
		require.Contains(t, reader.run("synod", "report", id), "Mean divides by zero")
	}
	require.Contains(t, reader.run("synod", "report", reviews[0]), "moved from doomed to survivor")
	require.Regexp(t, `\*{8}`, reader.run("synod", "logs", reviews[0]), "the host's secret, hidden")
	require.Error(t, reader.command("grep", "-r", "k3y-0f", strings.TrimPrefix(team[len(team)-1], store.SharedVariable+"=")).Run())
	reader.run("sh", "-ec", "git fetch -q "+laptop.path("repo")+" main; git reset -q --hard FETCH_HEAD")
	reader.run("synod", "apply", supervised)
	require.Equal(t, "1\n2", reader.run("cat", "n"))
	require.True(t, testkit.Await(func() bool { return len(must(store.At(survivor.path("synod")).LocalPoolRuns())) == 0 }))
	return supervised
}

func aDrainRepeatsNothing(t *testing.T, team []string) (unclaimed string) {
	metrics := "127.0.0.1:" + testkit.FreePort(t)
	laptop := newMachine(t, team)
	said, _ := laptop.command("sh", "-c", "synod review --pool nonesuch --detach && synod cancel last").CombinedOutput()
	require.Regexp(t, "(?s)No worker of the pool nonesuch.*marked as cancelled", string(said))
	leaving := newMachine(t, team, "alpha.initial raise div", "beta.initial hold go").serve("leaving", "--metrics", metrics)

	t.Log("A run that needs a provider which no host has stays unclaimed, and can be cancelled.")
	unclaimed = laptop.start("review", "--critic", "delta")
	require.Contains(t, laptop.run("synod", "status", unclaimed), "with alpha, beta, delta")

	laptop.run("sh", "-ec", "git clone -q --bare . ../origin; git remote add origin ../origin; git remote set-url origin $WORK/origin; git fetch -q origin")
	id := laptop.start("review", "--pool-remote", "origin")
	leaving.awaitCalls(2, "initial")
	bundle := gjson.Get(laptop.run("synod", "status", id, "--json"), "dir").Str + "/" + store.BundleFile
	require.Contains(t, laptop.run("git", "bundle", "verify", bundle), "requires this ref")
	require.Equal(t, "cancelled", gjson.Get(laptop.run("synod", "cancel", unclaimed, "--json"), "state").Str)
	require.True(t, testkit.Await(func() bool {
		response, err := http.DefaultClient.Do(must(http.NewRequestWithContext(t.Context(), http.MethodGet, "http://"+metrics+"/metrics", nil)))
		require.NoError(t, err)
		defer func() { require.NoError(t, response.Body.Close()) }()
		return bytes.Contains(must(io.ReadAll(response.Body)), []byte(`temporal_activity_execution_latency_seconds_count{activity_type="dispatch"`))
	}))

	require.NoError(t, leaving.worker.Process.Signal(syscall.SIGTERM))
	leaving.awaitLog("draining")
	newMachine(t, team).serve("staying")
	require.NoError(t, errors.Join(store.Write(leaving.path("go"), nil), leaving.worker.Wait()))
	require.Equal(t, `["staying",["completed","completed","completed","completed"]]`, laptop.outcome(id, "[host,dispatches.#.status]"))
	started, _ := leaving.calls()
	require.ElementsMatch(t, []string{"alpha.initial.0.1", "beta.initial.0.1"}, started)

	t.Log("A closed run opens again, and its findings can be fixed from the laptop.")
	laptop.run("synod", "reverify", id)
	require.Equal(t, `"done"`, laptop.outcome(id, "state"))
	require.Contains(t, laptop.run("synod", "fix", id, "--dry-run", "--check", "true"), "executor")

	out, _ := newMachine(t, append(slices.Clone(team), "TEMPORAL_API_KEY=wrong")).command("synod", "review", "--pool", "drain").CombinedOutput()
	require.Contains(t, string(out), "does not accept these credentials")
	return unclaimed
}
