package plan

import (
	"slices"

	"github.com/synod/synod/internal/build"
)

// Find returns the stage with that id, or nil.
func Find(graph []build.Node, id string) *build.Node {
	if i := slices.IndexFunc(graph, func(n build.Node) bool { return n.ID == id }); i >= 0 {
		return &graph[i]
	}
	return nil
}

// Ancestors lists the stages that a stage depends on, however indirectly. In a cycle it is among them.
func Ancestors(graph []build.Node, id string) []string {
	var found []string
	for queue := []string{id}; len(queue) > 0; queue = queue[1:] {
		if node := Find(graph, queue[0]); node != nil {
			for _, parent := range node.DependsOn {
				if !slices.Contains(found, parent) {
					found = append(found, parent)
					queue = append(queue, parent)
				}
			}
		}
	}
	return found
}

// Unmet lists the dependencies of a stage that are not verified.
func Unmet(graph []build.Node, node build.Node) []string {
	return slices.DeleteFunc(slices.Clone(node.DependsOn), func(id string) bool {
		return Find(graph, id).State == build.StageVerified
	})
}

// Ready returns a stage that the run owns and can start now, or nil.
func Ready(graph []build.Node, runID string) *build.Node {
	for i, node := range graph {
		if node.Run == runID && node.State == build.StagePending && len(Unmet(graph, node)) == 0 {
			return &graph[i]
		}
	}
	return nil
}

// Block marks the run's waiting stages that depend on a failed one.
func Block(graph []build.Node, runID, failed string) {
	for i, node := range graph {
		if node.Run == runID && node.State == build.StagePending && slices.Contains(Ancestors(graph, node.ID), failed) {
			graph[i].State = build.StageBlocked
		}
	}
}

// Tips returns the commits of those of the verified stages that no other of them has built on.
func Tips(graph []build.Node, ids []string) []string {
	var commits []string
	for _, node := range graph {
		builtOn := slices.ContainsFunc(ids, func(other string) bool {
			return slices.Contains(Ancestors(graph, other), node.ID)
		})
		if slices.Contains(ids, node.ID) && !builtOn {
			commits = append(commits, node.Commit)
		}
	}
	return commits
}

// In lists the ids of the stages that are in a state.
func In(graph []build.Node, state build.StageState) []string {
	var ids []string
	for _, node := range graph {
		if node.State == state {
			ids = append(ids, node.ID)
		}
	}
	return ids
}
