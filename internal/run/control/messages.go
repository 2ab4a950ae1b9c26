package control

import (
	"errors"
	"fmt"
	"slices"

	"github.com/synod/synod/internal/run"
)

// StageMessage is a text of the user's for the executor of one stage.
type StageMessage struct {
	Stage string `json:"stage"`
	Text  string `json:"text"`
}

// MessagesFor lists the texts for a stage, the oldest first.
func (c *Controls) MessagesFor(stage string) []string {
	var texts []string
	for _, message := range c.StageMessages {
		if message.Stage == stage {
			texts = append(texts, message.Text)
		}
	}
	return texts
}

// checkStageMessage asks for the stage by name, since a root may not know which stages its child has finished.
func (v Validator) checkStageMessage(m Message) error {
	switch {
	case m.Stage == "":
		return errors.New("a message to this run has to name a stage, as `synod message` does")
	case !slices.Contains(v.Stages, m.Stage):
		return v.checkStage(m.Stage)
	case !slices.Contains(v.Unfinished, m.Stage):
		return fmt.Errorf("stage %s has no further attempt in this run", m.Stage)
	case run.Size(v.StageMessages)+run.Size(m) > run.MaxKeptBytes:
		return fmt.Errorf("with it, the run's messages would pass %d KB in all", keptKB)
	default:
		return CheckText("message", m.Text)
	}
}
