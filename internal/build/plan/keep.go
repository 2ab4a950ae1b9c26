package plan

import "github.com/synod/synod/internal/build"

// Keep is the option's graph, in which each stage that an earlier run has built, on stages that are kept too, has that
// run's commit. Those whose verdict stands count as verified by the run runID.
func Keep(option build.Option, earlier []build.EarlierStage, runID string) []build.Node {
	graph := option.Graph()
	for range graph { // a stage may come before its dependencies, and each pass settles one more level
		for i, stage := range option.Stages {
			before, built := build.FindEarlier(earlier, stage.ID)
			if built && graph[i].Kept == nil && stage.BindsLike(before.Stage) {
				keep(graph, &graph[i], before, runID)
			}
		}
	}
	return graph
}

func keep(graph []build.Node, node *build.Node, before build.EarlierStage, runID string) {
	kept := before.Kept()
	for _, id := range node.DependsOn {
		parent := Find(graph, id)
		if parent == nil || parent.Kept == nil {
			return
		}
		if parent.Kept.Recheck != "" && kept.Recheck == "" {
			kept.Recheck = "it builds on stage " + id
		}
	}
	node.Kept = kept
	if kept.Recheck != "" {
		return
	}
	node.State = build.StageVerified
	node.Run = runID
	node.Base, node.Commit = kept.Base, kept.Commit
	node.TestsProven = before.Record.TestsProven
}

// KeptStages lists the stages of all options that would keep their commits.
func KeptStages(p build.Plan, earlier []build.EarlierStage) []build.KeptStage {
	var stages []build.KeptStage
	for _, option := range p.Options {
		for _, node := range Keep(option, earlier, "") {
			if node.Kept != nil {
				stages = append(stages, build.KeptStage{Option: option.ID, Stage: node.ID, Kept: *node.Kept})
			}
		}
	}
	return stages
}
