package acceptance

import (
	"fmt"
	"slices"
	"strings"

	"github.com/synod/synod/internal/analysis/proof"
	"github.com/synod/synod/internal/build"
	"github.com/synod/synod/internal/run"
	"github.com/synod/synod/internal/text"
)

// These bound the executor's words in one question.
const maxReason, maxReasons = 600, 1500

// Disputes turns an executor's objections into one question for each set of tests that is still frozen. An objection
// that names no file of any set counts against the last, which is the work's own.
func Disputes(suites []build.Acceptance, wrong []build.WrongTest) []run.Question {
	reasons := make([][]string, len(suites))
	for _, objection := range wrong {
		path := proof.CleanPaths([]string{objection.Path})[0]
		owner := len(suites) - 1
		for i, suite := range suites {
			if slices.Contains(suite.Paths(), path) {
				owner = i
			}
		}
		if owner >= 0 {
			reason := text.Clip(text.Line(objection.Reason), maxReason)
			reasons[owner] = append(reasons[owner], fmt.Sprintf("%s: %q", text.Line(objection.Path), reason))
		}
	}
	var questions []run.Question
	for i, suite := range suites {
		if len(reasons[i]) == 0 || suite.Released != "" {
			continue
		}
		words := fmt.Sprintf("The executor thinks that an acceptance test by %s is wrong. %s. "+
			"Answer %q to let it change the tests of %s, which then need not pass. Any other answer keeps them.",
			suite.Worker, text.Clip(strings.Join(reasons[i], "; "), maxReasons), run.AnswerRelease, suite.Check)
		questions = append(questions, run.Question{
			Text: words, Options: []string{"keep", run.AnswerRelease}, Blocking: true, Releases: suite.Check,
		})
	}
	return questions
}

// Unusable asks the user how to go on after a test writer's turns have given no tests that can be frozen.
func Unusable(writer, stage string, state build.AcceptanceState) run.Question {
	check := build.AcceptanceCheck(stage)
	words := fmt.Sprintf("After %s, %s has no usable tests for %s, since %s. "+
		"Answer %q to do the work without them. Any other answer goes to %[2]s, which then tries again.",
		text.Count(state.Turns, "turn"), writer, check, state.Refusal, run.AnswerRelease)
	return run.Question{
		Text: words, Options: []string{"try again", run.AnswerRelease}, Blocking: true, AskedBy: []string{writer},
		Releases: check,
	}
}
