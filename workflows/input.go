// Package workflows has a workflow for each kind of run. A workflow decides, activities act, and models only judge.
// Each is a definition, mostly a list of phases, that the runner carries out.
//
// Open runs replay this code, so a change of its behaviour belongs behind hasChange.
package workflows

import (
	"errors"
	"fmt"

	"go.temporal.io/sdk/temporal"

	"github.com/synod/synod/internal/build/plan"
	"github.com/synod/synod/internal/run/state"
)

// Input starts a run whose folder exists already. The package at the root of the module prepares and starts runs.
type Input = state.Input

// Status is a workflow's result, and its answer to the query "status".
type Status = state.Status

// ErrorInvalidInput is the type of the application error with which a workflow refuses its input.
const ErrorInvalidInput = "InvalidInput"

// invalidInput fails the workflow. A panic would instead have Temporal try its task again for ever.
func invalidInput(name string, reason error) error {
	message := fmt.Sprintf("the workflow %q cannot start from this input, since %s. "+
		"Start runs with the synod command or with package synod, which prepare the input", name, reason)
	return temporal.NewNonRetryableApplicationError(message, ErrorInvalidInput, nil)
}

func (r *runner) checkInput() error {
	if r.in.Run == "" {
		return errors.New("it names no run")
	}
	for _, role := range r.def.roles {
		if len(r.in.Seats.In(role)) == 0 {
			return fmt.Errorf("it has no seat in the role %s", role)
		}
	}
	if err := r.checkState(); err != nil {
		return err
	}
	if r.def.checkInput == nil {
		return nil
	}
	return r.def.checkInput()
}

// checkState refuses a state whose parts do not fit together.
func (r *runner) checkState() error {
	for _, c := range r.Cases {
		if len(c.Members) == 0 {
			return fmt.Errorf("its finding %q was raised by nobody", c.ID)
		}
	}
	for _, node := range r.Stages {
		for _, id := range node.DependsOn {
			if plan.Find(r.Stages, id) == nil {
				return fmt.Errorf("its stage %q depends on %q, which it does not have", node.ID, id)
			}
		}
	}
	return nil
}

func (r *runner) requireApproval() error {
	if r.Approval == nil {
		return errors.New("it has no approved plan")
	}
	return nil
}
