package main

import (
	"crypto/rand"
	"encoding/base64"
	"maps"
	"net/http"
	"net/http/cgi"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"

	"github.com/synod/synod/internal/cli"
	"github.com/synod/synod/internal/daemonctl"
	"github.com/synod/synod/internal/run"
	"github.com/synod/synod/internal/store"
	"github.com/synod/synod/internal/testkit"
	"github.com/synod/synod/internal/testkit/actions"
)

// jobToken is made anew, so that a search for it does not find this binary.
var jobToken = "dummy_" + rand.Text()

// pullRequest publishes a base, whose config seats the scripted agent, a pull request, and a release of this synod.
// The checkout is then what actions/checkout makes by default: shallow, and with its token.
const pullRequest = `
mkdir .synod
cat > .synod/config.toml <<END
workers = ["alpha", "beta"]
report_writer = "off"
grouping = "local"
providers.alpha.command = ["agent"]
providers.beta.command = ["agent"]
confinement.writable = ["$WORK"]
END
git add .synod; git commit -qm config; git branch trunk; git commit -qam change
git init -q --bare -b trunk $WORK/site/calc.git
git push -q $WORK/site/calc.git trunk HEAD:refs/pull/7/head

mkdir $WORK/site/v1.0.0; cd $WORK/site/v1.0.0
printf '#!/bin/sh\nexec %s "$@"\n' $WORK/bin/synod > synod; chmod +x synod
tar czf synod_1.0.0_linux_amd64.tar.gz synod; sha256sum *.gz > checksums.txt

git init -q $WORK/checkout; cd $WORK/checkout
git remote add origin https://github.com/acme/calc.git
git config url.$SERVER/calc.git.insteadOf https://github.com/acme/calc.git
git config http.$SERVER/.extraheader "AUTHORIZATION: basic $BASIC"
git fetch -q --depth 1 origin refs/pull/7/head; git checkout -q FETCH_HEAD
`

// serveSite serves the release to anybody, and the repository only for the job's token.
func serveSite(t *testing.T, dir string) string {
	t.Helper()
	backend := &cgi.Handler{
		Path: testkit.Program(t, "git"), Args: []string{"http-backend"}, Env: []string{"GIT_PROJECT_ROOT=" + dir, "GIT_HTTP_EXPORT_ALL=1"},
	}
	mux := http.NewServeMux()
	mux.Handle("/", http.FileServer(http.Dir(dir)))
	mux.HandleFunc("/calc.git/", func(w http.ResponseWriter, r *http.Request) {
		if _, password, _ := r.BasicAuth(); password != jobToken {
			w.Header().Set("WWW-Authenticate", "Basic")
			w.WriteHeader(http.StatusUnauthorized)
			return
		}
		backend.ServeHTTP(w, r)
	})
	server := httptest.NewServer(mux)
	t.Cleanup(server.Close)
	return server.URL
}

func newActionJob(t *testing.T, agents ...string) (world, *actions.Job) {
	t.Helper()
	tools := []string{testkit.Tool(t, testkit.Bubblewrap), testkit.Tool(t, testkit.GH)}
	for name := range strings.FieldsSeq("awk base64 bash curl find gzip jq mktemp sha256sum tar") {
		tools = append(tools, testkit.Program(t, name))
	}
	w := world(t.TempDir())
	vars, err := w.setUp(tools...)
	require.NoError(t, err)
	require.NoError(t, store.Write(w.path("agents"), []byte(strings.Join(agents, "\n"))))
	t.Cleanup(w.serveForge())
	server := serveSite(t, w.path("site"))

	basic := base64.StdEncoding.EncodeToString([]byte("x-access-token:" + jobToken))
	require.NoError(t, store.Write(w.path("needles"), []byte(jobToken+"\n"+basic+"\n")))
	prepare := exec.CommandContext(t.Context(), "sh", "-ec", pullRequest)
	prepare.Dir, prepare.Env = w.path("repo"), append([]string{"SERVER=" + server, "BASIC=" + basic}, vars...)
	out, err := prepare.CombinedOutput()
	require.NoError(t, err, "%s", out)

	job := actions.NewJob(t, must(filepath.Abs("../..")), w.path("checkout"), vars)
	job.Env = append(job.Env, "GITHUB_SERVER_URL="+server, "GH_TELEMETRY=false")
	job.Values["github.token"], job.Values["github.event.pull_request.number"] = jobToken, "7"
	job.Values["github.action_ref"], job.Values["inputs.releases-url"] = "v1.0.0", server
	job.Values["inputs.agents"] = "none"
	return w, job
}

func actionHome(job *actions.Job) store.Home {
	return store.At(filepath.Join(job.Temp, "synod-action", "home"))
}

func TestLongActionReviewsAPullRequest(t *testing.T) {
	testkit.Long(t)
	w, job := newActionJob(t, "alpha.initial raise div gone bare", "alpha.initial sh 'sh $WORK/look.sh'", "alpha.initial hold go")
	require.NoError(t, store.Write(w.path("look.sh"), []byte(`
		{ env; cat /proc/*/environ $WORK/checkout/.git/config; synod-action-token; gh auth token; } > $WORK/within-reach 2>&1
		touch $WORK/looked`)))
	job.Env = append(job.Env, "RELEASE_AUTH=Bearer "+jobToken, "ACTIONS_ID_TOKEN_REQUEST_TOKEN=other", "MODEL_API_KEY=passed")
	job.Values["inputs.args"] = "--directive\nMind $(touch injected) and `touch injected`.\r\n\n"

	// codex's sandbox hides no file, so none may hold the token while the run is open.
	holders := make(chan string, 1)
	go func() {
		testkit.Await(func() bool { return store.Exists(w.path("looked")) })
		found, _ := exec.CommandContext(t.Context(), "grep", "-rlFf", w.path("needles"), job.Temp, string(w)).Output()
		holders <- string(found)
		check(store.Write(w.path("go"), nil))
	}()
	log, code := job.Run()
	require.Equal(t, int(cli.ExitGateFailed), code, log)
	require.Equal(t, w.path("needles")+"\n", <-holders)
	withinReach := string(must(os.ReadFile(w.path("within-reach"))))
	require.Contains(t, withinReach, "MODEL_API_KEY=passed")
	require.NotContains(t, withinReach, jobToken)
	require.NotContains(t, withinReach, "ACTIONS_ID_TOKEN_REQUEST_TOKEN")
	require.Contains(t, string(must(os.ReadFile(w.path("seen", "beta.initial.0.1.prompt")))), "Mind $(touch injected) and")
	require.NoFileExists(t, w.path("checkout", "injected"))
	require.Regexp(t, `(?s)::stop-commands::\w{64}\n.*alpha.*\n::\w{64}::\n::error`, log)

	require.Equal(t, []string{"failed", "4"}, []string{job.Output("verdict"), job.Output("exit-code")})
	require.Equal(t, job.Output("commit")+"\n", string(must(os.ReadFile(w.path("site/calc.git/refs/pull/7/head")))))
	require.Equal(t, "bubblewrap", gjson.GetBytes(must(os.ReadFile(job.Output("json"))), "sandbox").Str)
	summary := string(must(os.ReadFile(job.Summary)))
	require.Contains(t, summary, "Mean divides by zero")
	require.Equal(t, summary, string(must(os.ReadFile(job.Output("report")))))
	lines := gjson.GetBytes(must(os.ReadFile(job.Output("sarif"))), "runs.0.results.#.locations.0.physicalLocation.region.startLine")
	require.JSONEq(t, "[14, 1, 1]", lines.Raw)
	require.JSONEq(t, "[14]", gjson.GetBytes(must(os.ReadFile(w.path("forge.json"))), "comments.#.line").Raw)
	_, running := daemonctl.Server{Home: actionHome(job), Name: "embedded"}.Running()
	require.False(t, running)
}

func TestLongActionPassesOnlyACompleteReview(t *testing.T) {
	testkit.Long(t)
	w, job := newActionJob(t)
	log, code := job.Run("choose", "install", "credentials")
	require.Zero(t, code, log)
	defer job.Run("stop")
	require.NoError(t, store.Write(w.path("fork.json"), []byte(`{"pull_request": {"head": {"repo": {"full_name": "x/calc"}}}}`)))

	for _, c := range []struct {
		agents, verdict, says string
		code                  int
		inputs                map[string]string
		env                   []string
	}{
		{verdict: "passed", inputs: map[string]string{"post": "false"}},
		{verdict: "none", inputs: map[string]string{"pull-request": "", "base": "HEAD~1", "fail-on": ""}},
		{verdict: "undecided", code: 5, agents: "beta exit 77", says: "verdict is 'undecided'", inputs: map[string]string{"post": "false"}},
		{verdict: "error", code: 1, says: "No review ran: --fail-on.*Next: ", inputs: map[string]string{"fail-on": "high; true"}},
		{verdict: "error", code: 1, says: "Give its number", inputs: map[string]string{"pull-request": "7 8"}},
		{verdict: "error", code: 1, says: "Set pull-request or base", inputs: map[string]string{"pull-request": ""}},
		{verdict: "error", code: 1, says: "Write true or false", inputs: map[string]string{"post": "yes"}},
		{verdict: "error", code: 1, says: "is no git checkout", inputs: map[string]string{"working-directory": ".."}},
		{verdict: "error", code: 1, says: "code of a fork", env: []string{
			"GITHUB_EVENT_NAME=pull_request_target", "GITHUB_EVENT_PATH=" + w.path("fork.json"),
		}},
		{verdict: "error", code: 1, says: "has not ended", agents: "alpha hold never", inputs: map[string]string{"args": "--detach"}},
	} {
		require.NoError(t, store.Write(w.path("agents"), []byte(c.agents)))
		use := *job
		use.Values, use.Env = maps.Clone(job.Values), slices.Concat(job.Env, c.env)
		for name, value := range c.inputs {
			use.Values["inputs."+name] = value
		}
		log, code := use.Run("review")
		require.Equal(t, c.code, code, log)
		require.Equal(t, c.verdict, use.Output("verdict"), log)
		require.Regexp(t, c.says, log)
	}
	require.Empty(t, gjson.GetBytes(must(os.ReadFile(w.path("forge.json"))), "reviews.1").Raw, "nothing was posted")

	// The last run is still open, as that of a cancelled job would be.
	require.Len(t, must(actionHome(job).OpenRuns()), 1)
	require.NoError(t, store.Write(w.path("home/.netrc"), []byte("machine github.com password "+jobToken)))
	log, code = job.Run("review", "stop")
	require.Equal(t, 1, code)
	require.Contains(t, log, ".netrc holds the job's token")
	require.Equal(t, run.Cancelled, must(must(actionHome(job).Last(run.Repository{})).Record()).State)
}
