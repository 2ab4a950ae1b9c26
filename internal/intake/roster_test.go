package intake

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/synod/synod/internal/config"
	"github.com/synod/synod/internal/run"
	"github.com/synod/synod/internal/store"
)

// seated fills the roster of a run from the providers a and b, whose program is never started.
func seated(t *testing.T, runType string, change func(*Request)) (*draft, error) {
	t.Helper()
	request := Request{Type: runType, Home: store.At(t.TempDir())}
	request.Config.Workers = []string{"a", "b"}
	program := config.Provider{Command: []string{"/bin/sh"}}
	request.Config.Providers = map[string]config.Provider{"a": program, "b": program}
	if change != nil {
		change(&request)
	}
	d := draftOf(request)
	d.project = config.Project{Root: t.TempDir()}
	d.spec.UserConfig = request.Home.Path("config.toml")
	d.machine = Machine{Config: request.Config}
	return d, d.seat(t.Context())
}

// roster writes each seat as role=name, with a star for the calling agent.
func roster(seats run.Seats) string {
	var words []string
	for _, seat := range seats {
		word := string(seat.Role) + "=" + seat.Name
		if seat.Runner == run.RunnerNative {
			word += "*"
		}
		words = append(words, word)
	}
	return strings.Join(words, " ")
}

func withCaller(r *Request) { r.Caller = "a" }

func TestRosters(t *testing.T) {
	const workers = "worker=a worker=b "
	for _, test := range []struct {
		runType string
		change  func(*Request)
		want    string
	}{
		{run.TypeReview, nil, workers + "lead=a report-writer=a"},
		{run.TypePlanning, nil, workers + "lead=a"},
		{run.TypeImplementation, nil, workers + "lead=a executor=a"},
		{run.TypeShip, nil, workers + "lead=a executor=a"},
		{run.TypeFix, nil, workers + "lead=a executor=a"},
		{run.TypeVerification, nil, workers + "lead=a"},
		{run.TypeHandoff, nil, "worker=a"},
		{run.TypeSupervise, nil, "executor=a auditor=b"},
		{run.TypeCheck, nil, ""},
		{run.TypeCheck, withCaller, ""},
		{run.TypeShip, withCaller, "worker=a* worker=b lead=a* executor=b"},
		{run.TypePlanning, func(r *Request) { r.Config.Critic = "b" }, workers + "lead=a critic=b-2"},
		{run.TypePlanning, func(r *Request) { r.Config.Workers = []string{"a", "a"} }, "worker=a worker=a-2 lead=a"},
		{run.TypeReview, func(r *Request) { r.Config.ReportWriter = config.Off }, workers + "lead=a"},
		{run.TypeVerification, func(r *Request) { r.Config.Executor = "b" }, workers + "lead=a executor=b"},
		{run.TypeHandoff, func(r *Request) { r.Config.Lead = "b" }, "worker=b"},
		{run.TypeSupervise, func(r *Request) { r.Config.Auditor = "a" }, "executor=b auditor=a"},
		{run.TypeSupervise, func(r *Request) { r.Config.Auditor = config.Off }, "executor=a"},
	} {
		d, err := seated(t, test.runType, test.change)
		require.NoError(t, err, test.runType)
		require.Equal(t, test.want, roster(d.spec.Seats), test.runType)
	}
}

func TestRostersThatAreRefused(t *testing.T) {
	for _, test := range []struct {
		runType string
		change  func(*Request)
		want    string
	}{
		{run.TypeSupervise, withCaller, "--host means nothing to this run"},
		{run.TypeHandoff, withCaller, "--host means nothing to this run"},
		{run.TypeReview, func(r *Request) { r.Caller, r.CI = "a", true }, "--host means nothing to this run"},
		{run.TypeReview, func(r *Request) { r.Caller = "c" }, "--host c names no provider"},
		{run.TypeReview, func(r *Request) { r.Caller, r.Config.Lead, r.LeadGiven = "a", "b", true }, "--lead cannot be b"},
		{run.TypeShip, func(r *Request) { r.Caller, r.Config.Executor = "a", "a" }, "cannot be the executor"},
		{run.TypeShip, func(r *Request) { r.Config.Workers = []string{"a"} }, "it may not verify its own work"},
		{run.TypeShip, func(r *Request) { r.Config.Executor = "c" }, "the executor, c, is none of the workers"},
		{run.TypeReview, func(r *Request) { r.Config.Workers = []string{"-a"} }, `"-a" is no seat`},
		{run.TypeReview, func(r *Request) { r.Config.Workers = []string{"c"} }, `unknown provider "c"`},
		{run.TypeReview, func(r *Request) { r.Lenses = []string{"none"} }, `there is no lens "none"`},
		{run.TypeReview, func(r *Request) { r.Lenses = []string{"c=x"} }, "no worker is named c"},
	} {
		_, err := seated(t, test.runType, test.change)
		require.ErrorContains(t, err, test.want)
	}
}

func TestLensesGoToTheWorkersInTurn(t *testing.T) {
	d, err := seated(t, run.TypeReview, func(r *Request) {
		r.Config.Lenses = map[string]string{"x": "X.", "y": "Y.", "z": "Z."}
		r.Lenses = []string{"b=x", "y", "z"}
	})
	require.NoError(t, err)
	require.Equal(t, map[string]string{"a": "y: Y.", "b": "x: X.\n\nz: Z."}, d.spec.Lenses)
	require.Equal(t, "x,z", d.spec.Seats[1].Lens)
}

func TestOnlyADefaultRosterOfOneModelHasASeatAfterAnother(t *testing.T) {
	onlyA := func(r *Request) {
		r.Config.Workers = nil
		delete(r.Config.Providers, "b")
	}
	for _, test := range []struct {
		runType string
		change  func(*Request)
		want    []string
	}{
		{run.TypeReview, onlyA, []string{"a-2"}},
		{run.TypeShip, onlyA, []string{"a-2"}},
		{run.TypeFix, onlyA, []string{}},
		{run.TypeReview, func(r *Request) { r.Config.Workers = nil }, []string{}},
		{run.TypeReview, func(r *Request) { r.Config.Workers = []string{"a", "a"} }, []string{}},
	} {
		d, err := seated(t, test.runType, test.change)
		require.NoError(t, err, test.runType)
		_, later := d.spec.Seats.Analysers()
		require.Equal(t, test.want, later.Names(), test.runType)
	}
}
