package cli

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/synod/synod/internal/intake"
	"github.com/synod/synod/internal/run"
)

// subjectFlags say what a review is about.
var subjectFlags = []run.Flag{run.FlagCommit, run.FlagRange, run.FlagStaged, run.FlagPull, run.FlagAt, run.FlagBase}

// catchSlip returns a review's arguments. If its brief looks like the value of a flag, it says so, and on a terminal
// it offers to take the brief as that.
func (a *app) catchSlip(ctx context.Context, o *startOptions, args []string) ([]string, error) {
	if len(args) == 0 {
		return args, nil
	}
	slip, found := a.FindSlip(ctx, args[0])
	if !found {
		return args, nil
	}
	if !a.Interactive() || !o.canTake(slip) {
		a.Say("%s", slip)
		return args, nil
	}
	question := fmt.Sprintf("The brief is exactly %s. Did you mean `%s`? [Y/n] ", slip.What, slip.Meant())
	reply, answered := a.Ask(ctx, question)
	if !answered {
		return nil, context.Canceled
	}
	if reply != "" && !strings.HasPrefix(strings.ToLower(reply), "y") {
		return args, nil
	}
	o.args = []string{}
	return nil, o.cmd.Flags().Set(slip.Flag.Name(), slip.Brief)
}

// canTake reports whether the slip's flag goes with those that are given.
func (o *startOptions) canTake(slip intake.Slip) bool {
	given := func(flag run.Flag) bool { return o.cmd.Flags().Changed(flag.Name()) }
	ownMemory := slip.Flag == run.FlagCommit || slip.Flag == run.FlagRange
	switch {
	case slip.Flag == run.FlagPath:
		return true
	case slip.Flag == run.FlagSince:
		return !given(run.FlagCommit) && !given(run.FlagRange)
	case ownMemory && given(run.FlagSince):
		return false
	default:
		return !slices.ContainsFunc(subjectFlags, given)
	}
}
