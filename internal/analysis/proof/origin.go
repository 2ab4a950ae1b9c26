package proof

import (
	"regexp"
	"slices"
	"strings"

	"github.com/synod/synod/internal/analysis"
	"github.com/synod/synod/internal/run"
	"github.com/synod/synod/internal/testrun"
)

// origin reads the run on the base. A test can fail there for another reason than the finding's, so a fault is called
// old only if the tests fail in the same words.
func (a *Attempt) origin(o Outcome, files Files) analysis.Origin {
	before, now := a.WithoutFix.Tests, o.Result
	ran := slices.ContainsFunc(files.own(now.Failures), func(f testrun.Failure) bool { return f.Missing == "" })
	switch {
	case passed(o), ran && !now.Partial && now.Passed > before.Passed:
		return analysis.OriginChange
	case now.Outcome == before.Outcome && signature(o.Output) == a.Signature:
		return analysis.OriginBase
	case a.FixesNewFiles, lacksCode(now) && !ran:
		return analysis.OriginNewCode
	default:
		return analysis.OriginUnknown
	}
}

func lacksCode(r testrun.Result) bool {
	misses := slices.ContainsFunc(r.Failures, func(f testrun.Failure) bool { return f.Missing != "" })
	return misses || r.Missing != "" || r.Cause == testrun.CauseBuild || r.Cause == testrun.CauseImport
}

var (
	// varying matches what differs between two runs of one failure: times, addresses, ids and line numbers.
	varying = regexp.MustCompile(strings.Join([]string{
		`[\d.]+ ?(?:ms|s|µs)\b`, `duration_ms:? [\d.]+`, `0x[0-9a-f]+\??`, `(?::\d+)+`, `(?:line|goroutine) \d+`,
		`' \(\d+\)`, `/tmp/\S+`, `^\s*>? *\d+ *\|`,
	}, "|"))
	// building matches cargo's progress, which depends on what is cached.
	building = regexp.MustCompile(`^\s*(?:Compiling|Finished|Running|Locking|Blocking) `)
)

// signature is a digest of how a run has failed. The lines are sorted, since tests may run in parallel.
func signature(output string) string {
	var lines []string
	for line := range strings.Lines(output) {
		if !building.MatchString(line) {
			lines = append(lines, strings.TrimSpace(varying.ReplaceAllString(line, "")))
		}
	}
	slices.Sort(lines)
	return run.Digest([]byte(strings.Join(lines, "\n")))
}
