package cli

import (
	"context"
	"strings"

	"github.com/spf13/cobra"

	"github.com/synod/synod/internal/client"
	"github.com/synod/synod/internal/fault"
	"github.com/synod/synod/internal/report"
	"github.com/synod/synod/internal/run"
	"github.com/synod/synod/internal/run/control"
	"github.com/synod/synod/internal/run/record"
)

func newApproveCommand(a *app) *cobra.Command {
	var approve control.Approve
	cmd := &cobra.Command{
		Use:   "approve RUN",
		Short: "Approve a plan or a pull request, including your edits to its file",
		Args:  cobra.ExactArgs(1),
	}
	cmd.Flags().StringVar(&approve.Option, "option", "", "the option's `ID` (default: the recommended one)")
	expected := revisionFlag(cmd)
	cmd.RunE = a.onRun(func(ctx context.Context, r *client.Run, _ []string) error {
		approve.Expectation = expected()
		if err := r.Approve(ctx, approve); err != nil {
			return err
		}
		return a.acknowledge(r, "Approved.")
	})
	return a.jsonFlag(cmd)
}

// askForApproval asks until the reply is approve or reject. The context asking ends if somebody decides elsewhere.
func (a *app) askForApproval(
	ctx, asking context.Context, r *client.Run, current *record.Record,
) (carryOn bool, err error) {
	a.SayRendered("\n" + report.Screen(current, report.Filter{}, a.ErrorTerminal()) + "\n")
	seen := control.Expectation{Revision: &current.Revision}
	approve := "approve [OPTION]"
	if current.Handoff != nil && current.Handoff.Drafted { // a push has no options
		approve = "approve"
	}
	for {
		reply, ok := a.Ask(asking, "Type `"+approve+"` or `reject REASON` (Ctrl-D leaves the run waiting): ")
		if !ok {
			return false, nil
		}
		word, rest, _ := strings.Cut(reply, " ")
		switch run.Signal(word) {
		case run.SignalApprove:
			err = r.Approve(ctx, control.Approve{Expectation: seen, Option: strings.TrimSpace(rest)})
		case run.SignalReject:
			err = client.Send(ctx, r, run.SignalReject, control.Reject{Expectation: seen, Reason: rest})
		default:
			continue
		}
		if !fault.IsUsage(err) {
			return true, err
		}
		a.Say("%s", err) // showing the plan again would scroll this away
	}
}
