package testrun

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const goFailedOutput = "--- FAIL: TestSum (0.00s)\nFAIL\nFAIL\texample.com/shop\t0.003s\n"

func TestAFailureDoesNotCountIfTheCommandDidNotEndWell(t *testing.T) {
	require.Equal(t, failed, Read(Execution{Output: goFailedOutput, ExitCode: 1}).Outcome)
	for e, cause := range map[Execution]Cause{
		{ExitCode: -1, TimedOut: true}: CauseTimeout,
		{ExitCode: 124}:                CauseTimeout,
		{ExitCode: 126}:                CauseNotStarted,
		{ExitCode: 127}:                CauseNotStarted,
		{ExitCode: 137}:                CauseCrash,
		{ExitCode: -1}:                 CauseCrash,
		{ExitCode: 0}:                  CauseExitCode,
	} {
		e.Output = goFailedOutput
		result := Read(e)
		assert.Equal(t, inconclusive, result.Outcome, e)
		assert.Equal(t, cause, result.Cause, e)
		assert.Empty(t, result.Failures, e)
	}
}

// A long output loses its start, and a runner that dies leaves no end.
func TestCutOutputIsReadSafely(t *testing.T) {
	for _, p := range projects {
		for _, e := range p.recorded(t) {
			lines := strings.SplitAfter(e.Output, "\n")
			for i := 0; i < len(lines); i += 1 + len(lines)/12 {
				requireConsistent(t, Execution{Output: strings.Join(lines[i:], ""), ExitCode: e.ExitCode})
				requireConsistent(t, Execution{Output: strings.Join(lines[:i], ""), ExitCode: e.ExitCode})
			}
		}
	}
}

func FuzzRead(f *testing.F) {
	for _, p := range projects {
		for _, e := range p.recorded(f) {
			f.Add(e.Output, e.ExitCode)
		}
	}
	f.Fuzz(func(t *testing.T, output string, exitCode int) {
		requireConsistent(t, Execution{Output: output, ExitCode: exitCode})
	})
}

func requireConsistent(t *testing.T, e Execution) {
	result := Read(e)
	switch result.Outcome {
	case passed:
		require.True(t, e.ExitCode == 0 && result.Passed > 0 && result.Failed == 0 && result.Cause == "", e.Output)
	case failed:
		require.True(t, e.ExitCode > 0 && result.Failed > 0 && result.Failed >= len(result.Failures), e.Output)
	case inconclusive:
		require.True(t, result.Cause != "" && result.Reason != "" && result.Failures == nil, e.Output)
	default:
		require.Empty(t, result.Runner, e.Output)
	}
	for _, f := range result.Failures {
		for _, file := range []string{"a_test.go", "a.rs", "test_a.py", "a.test.js"} {
			if f.File == "" && f.Package == "" {
				require.False(t, f.DeclaredIn(file, ""), e.Output)
			}
		}
	}
}

// BenchmarkRead repeats each project's output to a megabyte, and then each of its lines that can open a report.
func BenchmarkRead(b *testing.B) {
	measure := func(name, unit string) {
		output := strings.Repeat(unit, 1<<20/len(unit))
		b.Run(name, func(b *testing.B) {
			b.SetBytes(int64(len(output)))
			for b.Loop() {
				Read(Execution{Output: output, ExitCode: 1})
			}
		})
	}
	for _, p := range projects {
		var all strings.Builder
		for _, e := range p.recorded(b) {
			all.WriteString(e.Output)
		}
		measure(p.name, all.String())
	}
	for i, line := range []string{
		"a line of a log", "panic: no items", "--- FAIL: TestSum (0.00s)\nFAIL", "=== RUN   TestSum\nFAIL\tshop\t0.1s",
		"=== test session starts ===", "1 passed in 0.1s", "..  [ 50%]", " RUN  v4.1.0\nNo test files found", "running 1 test",
	} {
		measure(fmt.Sprint("line", i), line+"\n")
	}
}
