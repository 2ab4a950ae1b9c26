package prompt

import (
	"maps"
	"path"

	"github.com/synod/synod/internal/agent"
	"github.com/synod/synod/internal/run"
	"github.com/synod/synod/prompts"
)

// questionTemplate is the part of a question's prompt that a resumed conversation lacks.
const questionTemplate = "ask-question"

// withBuiltins adds built-in templates to those of a run that an earlier release froze without them.
func (t Templates) withBuiltins(names ...string) (Templates, error) {
	complete := Templates{}
	for _, name := range names {
		content, err := prompts.Files.ReadFile(path.Join(builtinDir, name+".md"))
		if err != nil {
			return nil, err
		}
		complete[name] = string(content)
	}
	maps.Copy(complete, t)
	return complete, nil
}

// putsQuestion reports whether a resumed call is to state the question. After an interruption it does so again,
// since an agent that never got it would carry on with its earlier task.
func putsQuestion(kind run.Kind, reason agent.ResumeReason) bool {
	return kind == run.KindAsk && (reason == agent.AfterQuestion || reason == agent.AfterInterruption)
}
