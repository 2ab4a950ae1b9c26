package intake

import (
	"slices"
	"strings"

	"github.com/synod/synod/internal/build"
	"github.com/synod/synod/internal/build/acceptance"
	"github.com/synod/synod/internal/config"
	"github.com/synod/synod/internal/fault"
	"github.com/synod/synod/internal/run"
	"github.com/synod/synod/internal/run/record"
)

// seatTestWriter seats the agent that writes acceptance tests, if one is asked for. It comes after the executor.
func (d *draft) seatTestWriter() error {
	written := d.Config.TestsBy
	if written == "" || written == config.Off || !d.spec.RunType().HasRole(run.TestWriter) {
		return nil
	}
	if d.Revision != nil && (d.Revision.Sync || d.revisionText() == "") {
		d.note("No acceptance tests are written, since a revision gets them only for a text, and without --sync.")
		return nil
	}
	others := slices.Concat(d.spec.Seats.Besides(run.Executor), d.spec.Seats.In(run.Auditor))
	others = slices.DeleteFunc(others, func(s run.Seat) bool { return s.Runner == run.RunnerNative })
	choices := strings.Join(append(others.Names(), "another provider or model"), " or ")
	if err := d.addSeat(run.TestWriter, written); err != nil {
		return err
	}
	writer, executor := d.spec.Seats.In(run.TestWriter)[0], d.spec.Seats.In(run.Executor)[0]
	switch {
	case writer.Name == executor.Name:
		return fault.Usage("%s is the executor, so it cannot also write the acceptance tests", writer.Name).
			Next("give --tests-by %s, or name another --executor", choices)
	case writer.Runner == run.RunnerNative:
		return fault.Usage("the calling agent cannot write the acceptance tests, since its writes cannot be checked").
			Next("give --tests-by %s", choices)
	case writer.Provider == executor.Provider && writer.Model == executor.Model:
		d.note("%s writes the acceptance tests with the executor's model, so the two may misread a criterion alike.",
			writer.Name)
	}
	return nil
}

// writesTests reports whether the run has a test writer, whose command will be a check.
func (d *draft) writesTests() bool { return len(d.spec.Seats.In(run.TestWriter)) > 0 }

// acceptanceChecksOf lists the checks of the acceptance tests that a run's result holds.
func acceptanceChecksOf(r *record.Record) []build.Check {
	var suites []build.Acceptance
	add := func(suite *build.Acceptance) {
		if suite != nil && len(suite.Files) > 0 {
			suites = append(suites, *suite)
		}
	}
	if r.Supervision != nil {
		add(r.Supervision.Acceptance)
	}
	for _, stage := range r.Stages {
		if stage.State == build.StageVerified {
			add(stage.Acceptance)
		}
	}
	return acceptance.Checks(suites)
}

// noteStagesWithoutTests names the stages for which it is too late to write acceptance tests.
func (d *draft) noteStagesWithoutTests() {
	for _, built := range d.spec.Build.Built {
		node, _ := d.findStage(built.ID)
		continues := node.Run == d.spec.ID && node.Commit != ""
		hasTests := built.Acceptance != nil && len(built.Acceptance.Files) > 0
		if d.writesTests() && continues && !hasTests {
			d.note("Stage %s continues from its branch, so it gets no acceptance tests. Delete the branch %s to start again.",
				node.ID, built.Branch)
		}
	}
}
