package forge

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/synod/synod/internal/handoff"
)

func TestOnlyALaterRunOfTheSameWorkflowReplacesAJob(t *testing.T) {
	const runs = `*check-runs*) echo '{"id":1,"name":"build","conclusion":"failure","check_suite":{"id":1}}
{"id":2,"name":"build","conclusion":"success","check_suite":{"id":2}}';;
`
	for workflows, want := range map[string]string{
		`echo '{"check_suite_id":1,"workflow_id":5}{"check_suite_id":2,"workflow_id":5}'`: "build passed",
		`echo '{"check_suite_id":1,"workflow_id":5}{"check_suite_id":2,"workflow_id":6}'`: "build failed",
		`echo 'gh: Forbidden (HTTP 403)' >&2; exit 1`:                                     "build failed",
	} {
		g, _ := fakeGH(t, runs+"*actions/runs*) "+workflows+";;")
		require.Equal(t, want, statesOf(t, g))
	}
}

func TestALogIsReadWithAnOlderGHToo(t *testing.T) {
	g, _ := fakeGH(t, `*--allow*) echo 'unknown flag: --allow-escape-sequences' >&2; exit 1;;
*1/logs) echo FAIL;;
*2/logs) echo 'gh: Gone (HTTP 410)' >&2; exit 1;;`)
	for job, want := range map[int64]string{1: "FAIL\n", 2: "summary"} {
		log, err := g.CheckLog(t.Context(), handoff.Check{Job: job, Summary: "summary"})
		require.NoError(t, err)
		require.Equal(t, want, log)
	}
}

func TestALongLogKeepsItsLastWholeLines(t *testing.T) {
	var log tail
	line := strings.Repeat("x", 999) + "\n"
	for range 3 * maxLog / len(line) {
		_, _ = log.Write([]byte(line))
	}
	_, _ = log.Write([]byte("the end"))
	require.Equal(t, strings.Repeat(line, maxLog/len(line))+"the end", log.plainText())
}
