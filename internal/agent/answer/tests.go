package answer

import (
	"strings"

	"github.com/synod/synod/internal/agent"
	"github.com/synod/synod/internal/build"
	"github.com/synod/synod/internal/run"
	"github.com/synod/synod/internal/run/frozen"
)

// writtenTests gives the fields of the answer of an agent that has written tests.
func writtenTests(summary string) []shape {
	return []shape{
		loosely(texts("tests", "The paths of the test files, from the repository's root.")),
		str("command", "The command that runs those tests from the repository's root."),
		str("summary", summary),
	}
}

// wrongTests gives the field in which an executor can object to acceptance tests, if its run may have any.
func wrongTests(spec *frozen.Spec, kind run.Kind) []shape {
	if kind != run.KindExecute || !spec.HasAcceptanceTests() {
		return nil
	}
	return []shape{list("wrongTests", "Acceptance tests that no correct work could pass. Usually empty.", object(
		must(str("path", "The test's file.")), must(str("reason", "For the user: which test is wrong, and why.")),
	))}
}

func (r *reader) readWrittenTests(top members, answer *agent.Answer) {
	answer.Command = strings.TrimSpace(pick[string](r, top, "command"))
	answer.Tests = r.looseList(top, "tests")
	answer.WrongTests = each(r, top, "wrongTests", func(m members) build.WrongTest {
		return build.WrongTest{Path: pick[string](r, m, "path"), Reason: pick[string](r, m, "reason")}
	})
}
