package answer

import (
	"strings"

	"github.com/synod/synod/internal/agent"
)

// writtenTests gives the fields of the answer of an agent that has written tests.
func writtenTests(summary string) []shape {
	return []shape{
		loosely(texts("tests", "The paths of the test files, from the repository's root.")),
		str("command", "The command that runs those tests from the repository's root."),
		str("summary", summary),
	}
}

func (r *reader) readWrittenTests(top members, answer *agent.Answer) {
	answer.Command = strings.TrimSpace(pick[string](r, top, "command"))
	answer.Tests = r.looseList(top, "tests")
}
