package run

import (
	"testing"

	"github.com/stretchr/testify/require"
)

func TestALaterRunMustPassAllThatRanBefore(t *testing.T) {
	red := TestResult{Outcome: TestsFailed, Runner: "go", Passed: 2, Failed: 2, Skipped: 1}
	partial := red
	partial.Partial = true
	notBuilt := TestResult{Outcome: TestsInconclusive, Runner: "go"}
	unread := TestResult{Outcome: TestsUnread}
	green := func(passed, skipped int) TestResult {
		return TestResult{Outcome: TestsPassed, Passed: passed, Skipped: skipped}
	}
	for name, test := range map[string]struct {
		earlier, later TestResult
		want           Shortfall
	}{
		"all pass":              {red, green(4, 1), Shortfall{}},
		"one is left out":       {red, green(3, 1), Shortfall{"only 3 of the 4 tests that ran before passed", true}},
		"more are skipped":      {red, green(4, 2), Shortfall{"the skipped tests went up from 1 to 2", false}},
		"no report":             {red, unread, Shortfall{"its output has no report from go", true}},
		"no test":               {red, TestResult{Outcome: TestsInconclusive, Reason: "none ran"}, Shortfall{"none ran", true}},
		"skips of more suites":  {partial, green(9, 5), Shortfall{}},
		"fewer than part of it": {partial, green(3, 0), Shortfall{"only 3 of the 4 tests that ran before passed", true}},
		"after a build error":   {notBuilt, green(1, 1), Shortfall{}},
		"an unknown runner":     {unread, unread, Shortfall{}},
	} {
		require.Equal(t, test.want, test.later.ShortOf(test.earlier), name)
	}
}
