package frozen

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/synod/synod/internal/build"
	"github.com/synod/synod/internal/pool"
	"github.com/synod/synod/internal/run"
	"github.com/synod/synod/internal/run/control"
	"github.com/synod/synod/internal/run/state"
)

func TestAnAuditHasTheAuditorsLimits(t *testing.T) {
	spec := Spec{Limits: map[run.Role]run.Limits{run.Worker: {Timeout: time.Minute}, run.Auditor: {Timeout: time.Hour}}}
	for name, want := range map[string]time.Duration{run.TypeSupervise: time.Hour, run.TypeShip: time.Minute} {
		spec.Type.Name = name
		require.Equal(t, want, spec.LimitsOf(run.KindVerify).Timeout, name)
	}
}

func TestARunStartsWithItsOwnLimitAndWhatItsTaskHasSpent(t *testing.T) {
	spec := Spec{Policy: run.Policy{Budget: run.Amount{USD: 9}}}
	require.Equal(t, control.Budget{Limit: run.Amount{USD: 9}}, spec.Start().Budget)

	spec.Build = &BuildSpec{Budget: control.Budget{Limit: run.Amount{USD: 5}, Spent: run.Amount{USD: 3}}}
	require.Equal(t, control.Budget{Limit: run.Amount{USD: 9}, Spent: run.Amount{USD: 3}}, spec.Start().Budget)
}

func TestCommitsListsEachOnce(t *testing.T) {
	spec := Spec{Snapshot: run.Snapshot{Commit: "c"}}
	require.Equal(t, []string{"c"}, spec.Commits())

	spec.Change = &run.Change{Base: "b"}
	spec.Build = &BuildSpec{Start: state.StartPoint{Base: "b", Stages: []build.Node{{Base: "c", Commit: "a"}, {}}}}
	require.Equal(t, []string{"a", "b", "c"}, spec.Commits())
}

func TestAHostKeepsTheRepositoryOfOrigin(t *testing.T) {
	spec := Spec{Repository: run.Repository{Root: "/user"}, MaxCalls: 8}
	spec.UseHost(pool.HostSpec{Repository: run.Repository{Root: "/mirror"}, MaxCalls: 2})
	require.Equal(t, "/mirror", spec.Repository.Root)
	require.Equal(t, 2, spec.MaxCalls)
	require.Equal(t, "/user", spec.Origin().Root)
}
