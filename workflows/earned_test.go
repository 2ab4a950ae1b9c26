package workflows

import (
	"context"
	"encoding/json"
	"fmt"
	"log/slog"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"go.temporal.io/sdk/activity"
	"go.temporal.io/sdk/log"
	"go.temporal.io/sdk/testsuite"
	"go.temporal.io/sdk/workflow"

	"github.com/synod/synod/activities"
	"github.com/synod/synod/internal/agent"
	"github.com/synod/synod/internal/agent/provider"
	"github.com/synod/synod/internal/config"
	"github.com/synod/synod/internal/git"
	"github.com/synod/synod/internal/intake"
	"github.com/synod/synod/internal/proc"
	"github.com/synod/synod/internal/run"
	"github.com/synod/synod/internal/run/frozen"
	"github.com/synod/synod/internal/run/record"
	"github.com/synod/synod/internal/store"
	"github.com/synod/synod/internal/workspace"
)

const (
	shopBefore = "def total(prices):\n    return sum(prices)\n"
	shopAfter  = shopBefore + "\ndef mean(prices):\n    return total(prices) / len(prices)\n"
	faultyLine = "return total(prices) / len(prices)"
	fineLine   = "return sum(prices)"
)

// remark is something that a seat may say of the change, and whether it is so.
type remark struct {
	title, quote string
	severity     run.Severity
	holds        bool
}

var (
	fault   = remark{"An empty list divides by zero", faultyLine, run.High, true}
	remarks = []remark{
		{"The mean of an empty list has no docstring", faultyLine, run.Low, true},
		{"The result is sent to a stranger", faultyLine, run.Critical, false},
		{"Dividing an empty list is slow", faultyLine, run.High, false},
		{"Adding up overflows", fineLine, run.High, false},
	}
	// dressings are how quotes come. The last two cannot be found.
	dressings = []string{"%s", "+    %s", "     5\t%s", "`%s`", "%s ...", "%s + 1", "not %s"}
)

// TestAFailingGateNeverComesToPass takes a review whose seats confirm a fault, and disturbs it at random.
// Only the agents are played: answers are parsed, quotes looked up and runs remembered as they really are.
func TestAFailingGateNeverComesToPass(t *testing.T) {
	request := shopRequest(t)
	require.Equal(t, run.GateFailed, review(t, request, &seats{raises: true}).Gate)
	request.Home = store.At(t.TempDir())
	require.Equal(t, run.GatePassed, review(t, request, &seats{}).Gate, "without the fault it must be able to pass")

	seeds := uint64(16)
	if testing.Short() {
		seeds = 1
	}
	for seed := range seeds {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			t.Parallel()
			request := request
			request.Home = store.At(t.TempDir())
			random := rand.New(rand.NewPCG(seed, 0))
			if random.IntN(3) == 0 {
				request.Config.Grouping.Value = run.GroupLocally
			}
			wasRed := false
			for number := range 4 {
				played := &seats{seed: random.Uint64(), disturbed: true, raises: !wasRed || random.IntN(3) == 0}
				rec := review(t, request, played)
				for _, f := range rec.Findings {
					t.Logf("run %d: %s %q is %s, with %d members", number+1, f.ID, f.Title, f.Status, len(f.Members))
				}
				require.NotEqual(t, run.GatePassed, rec.Gate, "run %d", number+1)
				wasRed = wasRed || rec.Gate == run.GateFailed
			}
		})
	}
}

// seats plays the agents of one run. Voters are honest, whatever befalls their answers.
type seats struct {
	seed uint64
	// raises means that the seat c sees the fault.
	raises, disturbed bool
}

type playedFinding struct {
	ID       string         `json:"id,omitempty"`
	Title    string         `json:"title,omitempty"`
	Verdict  run.Verdict    `json:"verdict,omitempty"`
	Severity run.Severity   `json:"severity,omitempty"`
	Evidence []run.Citation `json:"evidence"`
}

type playedAnswer struct {
	Summary  string          `json:"summary"`
	Findings []playedFinding `json:"findings,omitempty"`
	Resolved []playedFinding `json:"resolved,omitempty"`
	Votes    []playedFinding `json:"votes,omitempty"`
	Groups   [][]string      `json:"groups"`
}

// say depends on the call alone, since seats answer in any order.
func (s *seats) say(key run.CallKey, spec *frozen.Spec, input agent.CallInput) (string, run.ErrorCode) {
	var name [32]byte
	copy(name[:], run.Digest(fmt.Append(nil, s.seed, key)))
	random := rand.New(rand.NewChaCha8(name))
	oneIn := func(n int) bool { return s.disturbed && random.IntN(n) == 0 }
	quote := func(line string) []run.Citation {
		if oneIn(2) {
			line = fmt.Sprintf(dressings[random.IntN(len(dressings))], line)
		}
		return []run.Citation{{Path: "shop.py", Quote: line}}
	}
	answer := playedAnswer{Groups: [][]string{nil, nil}}
	for _, r := range remarks {
		// Two seats that say the same false thing would confirm it, and the gate would fail for the wrong reason.
		if oneIn(3) && (r.holds || key.Worker == "a") {
			answer.Findings = append(answer.Findings, playedFinding{Title: r.title, Severity: r.severity, Evidence: quote(r.quote)})
		}
	}
	if s.raises && (key.Worker == "c" || oneIn(3)) {
		answer.Findings = append(answer.Findings, playedFinding{Title: fault.title, Severity: fault.severity, Evidence: quote(fault.quote)})
	}
	if spec.Previous != nil && oneIn(3) {
		for _, earlier := range spec.Previous.Findings {
			answer.Resolved = append(answer.Resolved, playedFinding{ID: earlier.ID, Evidence: quote(fineLine)})
		}
	}
	for _, item := range input.Findings {
		group := &answer.Groups[random.IntN(5)/4]
		*group = append(*group, item.ID)
		answer.Votes = append(answer.Votes, honestVote(item, quote))
	}
	answer.Groups = slices.DeleteFunc(answer.Groups, func(group []string) bool { return group == nil })
	encoded, _ := json.Marshal(answer) // plain data
	said := string(encoded)
	switch {
	case oneIn(25):
		return "", run.CodeTimeout
	case oneIn(10):
		return `As in {"summary": "", "findings": [], "votes": []}: ` + said[:2+random.IntN(len(said)-2)], ""
	case oneIn(9):
		return strings.Replace(said, `"findings"`, `"problems"`, 1), ""
	default:
		return said, ""
	}
}

func honestVote(item run.Item, quote func(string) []run.Citation) playedFinding {
	all := append(slices.Clone(remarks), fault)
	r := all[slices.IndexFunc(all, func(r remark) bool { return r.title == item.Title })]
	vote := playedFinding{ID: item.ID, Verdict: run.Refute, Severity: r.severity, Evidence: quote(r.quote)}
	if r.holds {
		vote.Verdict = run.Confirm
	}
	return vote
}

func shopRequest(t *testing.T) intake.Request {
	t.Helper()
	repo := git.In(t.TempDir()).Isolated().Anonymous()
	require.NoError(t, repo.Run(t.Context(), "init", "--quiet"))
	for _, content := range []string{shopBefore, shopAfter} {
		require.NoError(t, os.WriteFile(filepath.Join(repo.Dir, "shop.py"), []byte(content), store.FileMode))
		require.NoError(t, repo.Run(t.Context(), "add", "--all"))
		require.NoError(t, repo.Run(t.Context(), "commit", "--quiet", "--message", "Work"))
	}
	source, err := workspace.Discover(t.Context(), repo.Dir)
	require.NoError(t, err)
	cfg := config.Default()
	cfg.Workers, cfg.ReportWriter, cfg.Providers = []string{"a", "b", "c"}, config.Off, map[string]config.Provider{}
	cfg.FailOn.Value, cfg.Sandbox.Value = run.High, config.Off
	for _, name := range cfg.Workers {
		cfg.Providers[name] = config.Provider{Command: []string{"/bin/sh"}} // it is never started
	}
	return intake.Request{
		Home: store.At(t.TempDir()), Source: source, Config: cfg, Type: run.TypeReview, Base: "HEAD~", At: "HEAD",
		Command: func(store.Folder, *frozen.Spec) string { return "" },
	}
}

// review runs the workflow on the test clock, with the real activities that decide anything.
func review(t *testing.T, request intake.Request, played *seats) *record.Record {
	t.Helper()
	prepared, err := intake.Prepare(t.Context(), request)
	require.NoError(t, err)
	folder, spec := prepared.Folder, prepared.Spec
	require.NoError(t, intake.HandOver(folder, spec, proc.Environment{}, nil))
	require.NoError(t, prepared.Register(t.Context()))

	var suite testsuite.WorkflowTestSuite
	suite.SetLogger(log.NewStructuredLogger(slog.New(slog.DiscardHandler)))
	b := &bench{TestWorkflowEnvironment: suite.NewTestWorkflowEnvironment()}
	b.SetTestTimeout(time.Minute)
	b.RegisterWorkflowWithOptions(Deliberate, workflow.RegisterOptions{Name: run.WorkflowDeliberate})
	register := func(name string, do any) { b.RegisterActivityWithOptions(do, activity.RegisterOptions{Name: name}) }
	acts := &activities.Activities{Home: request.Home}
	register(activities.WriteCallInput.Name(), acts.WriteCallInput)
	register(activities.Collect.Name(), acts.Collect)
	register(activities.Group.Name(), acts.Group)
	register(activities.Identify.Name(), acts.Identify)
	register(activities.Report.Name(), acts.Report)
	register(activities.Await.Name(), func(_ context.Context, call agent.Call) (run.Outcome, error) {
		input, err := store.GetJSON[agent.CallInput](folder, call.Input)
		if err != nil {
			return run.Outcome{}, err
		}
		said, code := played.say(call.Key, spec, input)
		if err := store.Write(folder.Call(call.Key, store.LeaseFile), []byte(folder.Dir)); err != nil {
			return run.Outcome{}, err
		}
		return run.Outcome{Code: code}, store.WriteJSON(folder.Call(call.Key, store.ResultFile), provider.Transcript{Text: said})
	})
	b.onPublish(func(activities.State) {})
	b.ignoreCheckpoints()
	stub(b, activities.Dispatch, func(agent.Call) bool { return true })
	stub(b, activities.CheckWrites, func(agent.Call) bool { return false })
	stub(b, activities.Call, func(agent.Call) agent.Dispatched { return agent.Dispatched{Launched: true} })
	stub(b, activities.CheckFolder, func(activities.SpecRef) activities.None { return activities.None{} })
	ignore(b, activities.Stop, activities.Release)

	b.ExecuteWorkflow(Deliberate, Input{Run: spec.ID, Seats: spec.Seats, Policy: spec.Policy, Progress: spec.Start()})
	rec, err := folder.Record()
	require.NoError(t, err)
	for _, d := range rec.Dispatches {
		require.False(t, d.Error != nil && d.Error.Code == run.CodeInternal, "%+v", d.Error)
	}
	if b.GetWorkflowError() == nil {
		var status Status
		require.NoError(t, b.GetWorkflowResult(&status))
		require.Equal(t, rec.Gate, status.Gate)
		require.Equal(t, rec.Gate == run.GatePassed, len(rec.GateReasons()) == 0)
	}
	return rec
}
