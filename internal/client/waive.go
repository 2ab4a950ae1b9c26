package client

import (
	"context"
	"errors"

	"github.com/synod/synod/internal/build"
	"github.com/synod/synod/internal/build/plan"
	"github.com/synod/synod/internal/fault"
	"github.com/synod/synod/internal/run"
	"github.com/synod/synod/internal/run/control"
	"github.com/synod/synod/internal/run/record"
	"github.com/synod/synod/internal/run/state"
)

// Waive records that a criterion or a check need not be met. On a run that has ended it counts
// for the task's later runs.
func (r *Run) Waive(ctx context.Context, waive control.Waive) error {
	known, err := r.waivable()
	if err != nil {
		return err
	}
	if _, found := known[waive.ID]; !found { // it may be a check's command as it was typed
		waive.ID, err = r.secrets(ctx).Conceal(ctx, waive.ID)
		if err != nil {
			return err
		}
	}
	id, found := known[waive.ID]
	if !found {
		return fault.Usage("run %s has no criterion or check %.200q", r.ID, waive.ID).
			Next("see their ids in `synod report %s`", r.ID)
	}
	waive.ID = id
	if err := send(ctx, r, run.SignalWaive, waive); !errors.Is(err, errClosed) {
		return err
	}
	return r.changeClosed(ctx, run.SignalWaive, waive, func(progress *state.Progress) error {
		progress.Waive(waive)
		return r.republish(ctx, progress)
	})
}

// waivable maps each word by which a criterion or a check can be named to its id.
func (r *Run) waivable() (map[string]string, error) {
	current, err := r.Record()
	known := map[string]string{}
	if err != nil || r.Spec.Build == nil {
		return known, err
	}
	options := []build.Option{{}}
	if current.Plan != nil {
		options = current.Plan.Options
	}
	learn := func(checks []build.Check, criteria []run.Rule) {
		for _, check := range checks {
			known[check.ID()] = check.ID()
			known[check.Run] = check.ID()
		}
		for _, criterion := range criteria {
			known[criterion.ID] = criterion.ID
		}
	}
	for _, option := range options {
		learn(plan.Demands(r.Spec, option, build.OfResult, ""))
	}
	if current.Supervision != nil {
		clear(known)
		learn(current.Supervision.Contract.Demands())
	}
	for _, id := range r.acceptanceChecks(current, options) {
		known[id] = id
	}
	if r.Spec.Policy.RequireProof {
		known[build.ProofID] = build.ProofID
	}
	for _, receipt := range current.Receipts {
		known[receipt.Check] = receipt.Check
	}
	for _, finding := range waivableFindings(current) {
		known[finding.ID] = finding.ID
	}
	return known, nil
}

// acceptanceChecks also lists those whose tests are yet to be written, so that a stage can be excused from them.
func (r *Run) acceptanceChecks(current *record.Record, options []build.Option) []string {
	if !r.Spec.HasAcceptanceTests() {
		return nil
	}
	if current.Supervision != nil {
		return []string{build.AcceptanceCheck("")}
	}
	var ids []string
	for _, suite := range r.Spec.Build.FrozenTests {
		ids = append(ids, suite.Check)
	}
	for _, option := range options {
		for _, stage := range option.Stages {
			ids = append(ids, build.AcceptanceCheck(stage.ID))
		}
	}
	return ids
}

// waivableFindings are those that a later verdict would take over. An open run has counted its own already.
func waivableFindings(r *record.Record) []run.Member {
	var findings []run.Member
	for _, rejection := range r.Rejections {
		if rejection.Run != r.ID || r.State.Closed() {
			findings = append(findings, rejection.Findings...)
		}
	}
	if !r.State.Closed() {
		return findings
	}
	for _, stage := range r.Stages {
		findings = append(findings, stage.Findings...)
	}
	if r.Verification != nil {
		findings = append(findings, r.Verification.Findings...)
	}
	return findings
}
