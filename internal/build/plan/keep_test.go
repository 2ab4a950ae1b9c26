package plan

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/synod/synod/internal/build"
)

func TestOnlyUnchangedStagesOnKeptOnesAreKept(t *testing.T) {
	const rebuilt, rechecked, verified = "rebuilt", "rechecked", "verified"
	for name, test := range map[string]struct {
		change func(top, bottom *build.Stage, earlier []build.EarlierStage)
		want   []string
	}{
		"nothing":   {func(_, _ *build.Stage, _ []build.EarlierStage) {}, []string{verified, verified}},
		"the title": {func(top, _ *build.Stage, _ []build.EarlierStage) { top.Title = "t" }, []string{verified, verified}},
		"the order of paths": {
			func(top, _ *build.Stage, _ []build.EarlierStage) { top.Paths = []string{"b", "a"} }, []string{verified, verified},
		},
		"a goal": {func(top, _ *build.Stage, _ []build.EarlierStage) { top.Goal = "h" }, []string{rebuilt, verified}},
		"a check": {
			func(top, _ *build.Stage, _ []build.EarlierStage) { top.Checks = []string{"c"} }, []string{rebuilt, verified},
		},
		"a dependency": {
			func(top, _ *build.Stage, _ []build.EarlierStage) { top.DependsOn = nil }, []string{rebuilt, verified},
		},
		"a criterion below": {
			func(_, bottom *build.Stage, _ []build.EarlierStage) { bottom.Criteria = []string{"c"} },
			[]string{rebuilt, rebuilt},
		},
		"the terms below": {
			func(_, _ *build.Stage, earlier []build.EarlierStage) { earlier[1].Recheck = "a rule is new" },
			[]string{rechecked, rechecked},
		},
	} {
		t.Run(name, func(t *testing.T) {
			top := build.Stage{ID: "top", Goal: "g", Paths: []string{"a", "b"}, DependsOn: []string{"bottom"}}
			bottom := build.Stage{ID: "bottom", Goal: "g"}
			earlier := []build.EarlierStage{
				{Stage: top, Record: build.StageRecord{Commit: "top"}},
				{Stage: bottom, Record: build.StageRecord{Commit: "bottom"}},
			}
			test.change(&top, &bottom, earlier)
			var got []string
			for _, node := range Keep(build.Option{Stages: []build.Stage{top, bottom}}, earlier, "r") {
				switch {
				case node.State == build.StageVerified:
					require.Equal(t, node.ID, node.Commit)
					got = append(got, verified)
				case node.Kept != nil:
					require.Equal(t, node.ID, node.Kept.Commit)
					got = append(got, rechecked)
				default:
					got = append(got, rebuilt)
				}
			}
			require.Equal(t, test.want, got)
		})
	}
}
