package intake

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/synod/synod/internal/run"
)

func TestTheTestWriterIsNeverTheExecutor(t *testing.T) {
	for name, test := range map[string]struct {
		runType, testsBy, caller string
		workers                  []string
		seats                    []string
		refusal, note            string
	}{
		"a verifier":           {runType: run.TypeShip, testsBy: "b", seats: []string{"b"}},
		"the auditor":          {runType: run.TypeSupervise, testsBy: "b", seats: []string{"b"}},
		"another model":        {runType: run.TypeFix, testsBy: "a:other", seats: []string{"a-2"}},
		"off":                  {runType: run.TypeShip, testsBy: "off", seats: []string{}},
		"a run with no work":   {runType: run.TypeVerification, testsBy: "a", seats: []string{}},
		"the executor":         {runType: run.TypeImplementation, testsBy: "a", refusal: "a is the executor"},
		"the supervised":       {runType: run.TypeSupervise, testsBy: "a", refusal: "a is the executor"},
		"the calling agent":    {runType: run.TypeShip, testsBy: "b", caller: "b", refusal: "the calling agent cannot"},
		"no seat":              {runType: run.TypeShip, testsBy: "a b", refusal: "is no seat"},
		"the executor's model": {runType: run.TypeShip, testsBy: "a-2", workers: []string{"a", "a"}, seats: []string{"a-2"}, note: "executor's model"},
	} {
		d, err := seated(t, test.runType, func(r *Request) {
			r.Config.TestsBy, r.Caller = test.testsBy, test.caller
			if test.workers != nil {
				r.Config.Workers = test.workers
			}
		})
		if test.refusal != "" {
			require.ErrorContains(t, err, test.refusal, name)
			continue
		}
		require.NoError(t, err, name)
		require.Equal(t, test.seats, d.spec.Seats.In(run.TestWriter).Names(), name)
		if test.note != "" {
			require.Contains(t, d.spec.Notes[len(d.spec.Notes)-1], test.note, name)
		}
	}
}
