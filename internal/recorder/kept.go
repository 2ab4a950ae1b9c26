package recorder

import "github.com/synod/synod/internal/build"

// keptBy is the commit that a stage has taken over, or is going to. Its own workflow knows best.
func (t *Texts) keptBy(node build.Node) *build.Kept {
	if b := t.buildOf(node.ID); b != nil {
		return b.Kept
	}
	return node.Kept
}

// keptRecord is what an earlier run has recorded of the work that a stage keeps.
func (t *Texts) keptRecord(node build.Node) (build.StageRecord, bool) {
	earlier, found := build.FindEarlier(t.Spec.Build.Earlier, node.ID)
	if !found || node.Kept == nil {
		return build.StageRecord{}, false
	}
	stage, _ := t.option().Stage(node.ID)
	record := earlier.Record
	record.Node = node
	record.Title = stage.Title
	record.Attempts = 0
	record.Messages = nil
	return record, true
}

// builtStages are those that a planner can keep by repeating them.
func (t *Texts) builtStages() []build.Stage {
	var stages []build.Stage
	for _, earlier := range t.Spec.Build.Earlier {
		stages = append(stages, earlier.Stage)
	}
	return stages
}
