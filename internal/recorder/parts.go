package recorder

import (
	"cmp"
	"maps"
	"os"
	"slices"
	"strings"

	"github.com/synod/synod/internal/build"
	"github.com/synod/synod/internal/run"
	"github.com/synod/synod/internal/run/state"
	"github.com/synod/synod/internal/store"
	"github.com/synod/synod/internal/text"
)

func stateFile(folder store.Folder, part string) string {
	if part == "" {
		return folder.Path(store.ProgressFile)
	}
	return folder.Path(store.PartsDir, part+".json")
}

// ChildrenOf lists the parts that may have a workflow under way below that of part. It goes by the plan, since a root
// that was closed by force no longer lists its children.
func ChildrenOf(folder store.Folder, part string) []string {
	progress, _ := store.ReadJSON[state.Progress](stateFile(folder, part)) // without a state it has started none
	var children []string
	if part == "" && store.Exists(stateFile(folder, run.PartImplement)) {
		children = []string{run.PartImplement}
	}
	if part == "" || part == run.PartImplement {
		for _, stage := range progress.Stages {
			children = append(children, build.StagePart(stage.ID))
		}
	}
	return text.Union(children, progress.Children)
}

// JobsOf lists the folders of the calls that a child workflow last had under way, and of all its steps.
func JobsOf(folder store.Folder, part string) []string {
	progress, _ := store.ReadJSON[state.Progress](stateFile(folder, part)) // it is published before any call
	var jobs []string
	for _, attempt := range progress.Attempts {
		if attempt.EndedAt.IsZero() {
			jobs = append(jobs, folder.Call(attempt.Key))
		}
	}
	entries, _ := os.ReadDir(folder.Path(store.JobsDir)) // a run that made no call has none
	for _, entry := range entries {
		if build.IsStepOf(entry.Name(), part) {
			jobs = append(jobs, folder.Path(store.JobsDir, entry.Name()))
		}
	}
	return jobs
}

// joinParts joins the states of a run's workflows: that of part as given, the others as last published.
func joinParts(
	folder store.Folder, part string, own *state.Progress,
) (whole *state.Progress, builds []*build.State, err error) {
	states := map[string]*state.Progress{part: own}
	entries, _ := os.ReadDir(folder.Path(store.PartsDir)) // most runs have one workflow
	names := []string{""}
	for _, entry := range entries {
		if name, ok := strings.CutSuffix(entry.Name(), ".json"); ok {
			names = append(names, name)
		}
	}
	for _, name := range names {
		if states[name] == nil {
			if states[name], err = store.ReadJSON[*state.Progress](stateFile(folder, name)); err != nil {
				return nil, nil, err
			}
		}
	}
	whole = states[""]
	builds = append(builds, &whole.Build)
	if len(states) == 1 {
		return whole, builds, nil
	}
	whole = run.Clone(whole)
	for _, name := range slices.Sorted(maps.Keys(states))[1:] {
		addChild(whole, name, states[name])
		builds = append(builds, &states[name].Build)
	}
	slices.SortStableFunc(whole.Attempts, func(a, b state.Attempt) int { return a.StartedAt.Compare(b.StartedAt) })
	if whole.Outcome != "" { // a child that was terminated has not closed itself
		whole.Close(whole.Outcome, whole.Failure, whole.EndedAt)
	}
	return whole, builds, nil
}

func addChild(whole *state.Progress, name string, child *state.Progress) {
	whole.Attempts = append(whole.Attempts, child.Attempts...)
	whole.Gaps = append(whole.Gaps, child.Gaps...)
	whole.Checkpoints = append(whole.Checkpoints, child.Checkpoints...)
	whole.Remarks = append(whole.Remarks, child.Remarks...)
	switch name {
	case run.PartPlan:
		whole.Analyses = child.Analyses
		whole.Cases = child.Cases
		whole.Planning = child.Planning
		whole.Approval = cmp.Or(whole.Approval, child.Approval)
	case run.PartHandoff:
		whole.Parcel = child.Parcel
	case run.PartImplement:
		whole.Stages, whole.Result = child.Stages, child.Result
	}
}
