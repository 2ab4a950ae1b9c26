package intake

import (
	"github.com/synod/synod/internal/fault"
	"github.com/synod/synod/internal/run"
)

// refuseStrayFlags names a flag that this type would silently ignore.
func (d *draft) refuseStrayFlags() error {
	runType, handsOff := d.spec.RunType(), d.spec.Policy.Handoff
	takes := runType.TakesFlag
	aboutChange := d.spec.Type.Subject == run.SubjectChange
	for _, flag := range []struct {
		name        run.Flag
		given, fits bool
	}{
		{run.FlagPlan, d.Plan != nil, takes(run.FlagPlan)},
		{run.FlagUnattended, d.Unattended, takes(run.FlagUnattended)},
		{run.FlagStage, d.Stage != "", takes(run.FlagStage)},
		{run.FlagCriterion, len(d.Criteria) > 0, takes(run.FlagCriterion)},
		{run.FlagCheck, len(d.Checks) > 0, takes(run.FlagCheck)},
		{run.FlagBase, d.Base != "", takes(run.FlagBase) || aboutChange || d.Handoff},
		{run.FlagCommit, d.Commit != "", aboutChange},
		{run.FlagRange, d.Range != "", aboutChange},
		{run.FlagStaged, d.Staged, aboutChange},
		{run.FlagSince, d.Since != "", aboutChange},
		{run.FlagStages, len(d.Group) > 0, takes(run.FlagStages)},
		{"--ci", d.CI, !handsOff},
		{"--ci without --unattended", d.CI && !d.Unattended, !runType.Plans},
		{run.FlagAfter, d.After != "", takes(run.FlagAfter)},
		{run.FlagAt, d.At != "", takes(run.FlagAt)},
		{run.FlagPath, len(d.Paths) > 0, takes(run.FlagPath)},
		{run.FlagProve, d.Prove, takes(run.FlagProve)},
		{run.FlagRepro, d.Repro, takes(run.FlagRepro)},
		{"--tests-by", d.TestsByGiven, runType.HasRole(run.TestWriter)},
		{"--no-auto-continue", d.Stepwise, !d.Unattended && !d.CI},
	} {
		if flag.given && !flag.fits {
			return fault.Usage("%s means nothing to %s", flag.name, d.Type).Next("leave it out")
		}
	}
	return nil
}
