package cli

import (
	"context"
	"os"
	"os/signal"
	"strconv"
	"strings"

	"github.com/synod/synod/internal/client"
	"github.com/synod/synod/internal/fault"
	"github.com/synod/synod/internal/report"
	"github.com/synod/synod/internal/run"
	"github.com/synod/synod/internal/run/control"
	"github.com/synod/synod/internal/run/record"
)

// followOwn follows a run that this command has started, and so cancels it on an interrupt.
func (a *app) followOwn(ctx context.Context, r *client.Run) error {
	return a.followOwnThen(ctx, r, func(ended *record.Record) error { return a.concludeOrFollow(ctx, ended) })
}

// followOwnThen is followOwn with another ending, which a run that is detached does not reach.
func (a *app) followOwnThen(ctx context.Context, r *client.Run, conclude func(*record.Record) error) error {
	current, err := a.follow(ctx, r)
	if ctx.Err() != nil {
		if a.offerDetach(ctx) {
			return a.acknowledge(r, "It runs in the background.")
		}
		a.Say("Cancelling run %s.", r.ID)
		current, err = r.Cancel(context.WithoutCancel(ctx))
	}
	if err != nil {
		return err
	}
	return conclude(current)
}

// offerDetach asks whether the run is to go on. A second interrupt means no.
func (a *app) offerDetach(interrupted context.Context) bool {
	if !a.Interactive() {
		return false
	}
	ctx, stop := signal.NotifyContext(context.WithoutCancel(interrupted), os.Interrupt)
	defer stop()
	reply, _ := a.Ask(ctx, "\nCancel the run, or detach and let it carry on? [C/d] ")
	return strings.HasPrefix(strings.ToLower(reply), "d")
}

// follow returns when the run has ended, or needs something that nobody here gives it.
func (a *app) follow(ctx context.Context, r *client.Run) (*record.Record, error) {
	for {
		current, err := a.followAlone(ctx, r)
		if err != nil || current.WaitingFor != run.ForOwnRun || !a.Interactive() {
			return current, err
		}
		carryOn, err := a.followOwnRun(ctx, r, current)
		if err != nil || !carryOn {
			return current, err
		}
	}
}

// followAlone is follow that leaves a wait for another run to its caller, since each run has a live view of its own.
func (a *app) followAlone(ctx context.Context, r *client.Run) (*record.Record, error) {
	progress := a.Progress(r.Folder, r.Spec)
	defer progress.Close()
	r.WaitsForCaller = a.Interactive()
	for {
		current, err := r.Follow(ctx, progress.Observe)
		if err == nil && !a.Interactive() && a.autoApprove != nil && current.WaitingFor == run.ForApproval {
			err = a.autoApprove(ctx)
			if err == nil {
				continue
			}
		}
		if err == nil && current.State.Closed() && current.Pool != "" && r.Spec.Builds() {
			if _, err := a.sourceOf(ctx, r); err != nil {
				a.Say("Its branches are not made here: %s", err)
			}
		}
		if err != nil || current.State.Closed() || current.WaitingFor == run.ForOwnRun || !a.Interactive() {
			return current, err
		}
		carryOn, err := a.askInPlace(ctx, r, current)
		if fault.IsUsage(err) {
			a.Say("%s", err)
		} else if err != nil || !carryOn {
			return current, err
		}
	}
}

// askInPlace asks on the terminal for what the run needs, and stops asking if somebody provides it elsewhere.
func (a *app) askInPlace(ctx context.Context, r *client.Run, current *record.Record) (carryOn bool, err error) {
	asking, stop := r.UntilChanged(ctx, current)
	defer stop()
	movedOn := func() bool { return asking.Err() != nil && ctx.Err() == nil }
	if current.WaitingFor == run.ForApproval {
		carryOn, err := a.askForApproval(ctx, asking, r, current)
		return carryOn || movedOn(), err
	}
	if current.WaitingFor == run.ForBudget {
		return false, nil // a larger budget needs `synod resume --budget-usd`
	}
	awaited := current.Awaited()
	if current.WaitingFor != run.ForAnswer || len(awaited) == 0 {
		a.describeWait(current)
		if _, ok := a.Ask(asking, "Press Enter to resume, or Ctrl-D to leave the run waiting. "); !ok {
			return movedOn(), nil
		}
		return true, r.Resume(ctx, control.Resume{})
	}
	q := awaited[0]
	if len(q.Criteria) > 0 { // the notes have the verifiers' reasons
		a.describeWait(current)
	}
	a.Say("\n%s", questionText(q))
	reply, ok := a.Ask(asking, "Your answer (Ctrl-D leaves the run waiting): ")
	if !ok || reply == "" {
		return ok || movedOn(), nil
	}
	return true, r.Answer(ctx, control.AnswerQuestion{Question: q.ID, Text: chosenOption(q, reply)})
}

// chosenOption reads a reply such as "#2" as that option of the question. Any other reply stays as it is.
func chosenOption(q run.Question, reply string) string {
	number, numbered := strings.CutPrefix(reply, "#")
	n, err := strconv.Atoi(number)
	if !numbered || err != nil || n < 1 || n > len(q.Options) {
		return reply
	}
	return q.Options[n-1]
}

func (a *app) describeWait(r *record.Record) {
	a.Say("Run %s: %s", r.ID, report.Headline(r))
	for _, note := range r.Notes {
		a.Say("%s", note)
	}
}

// endsOnScreen reports whether a result goes to a terminal, where nothing is to follow it.
func (a *app) endsOnScreen() bool { return !a.json && a.OutputIsTerminal() }

// conclude prints the result of following a run, and ends the command with its exit code.
func (a *app) conclude(r *record.Record) error {
	hasReport := r.State.Closed() || r.WaitingFor == run.ForApproval
	justShown := r.WaitingFor == run.ForApproval && a.Interactive()
	var err error
	switch {
	case a.json:
		err = a.printReport(r, report.JSON)
	case !hasReport, justShown && a.endsOnScreen():
		a.printStatus(r, nil)
	case a.endsOnScreen():
		a.Print("")
		err = a.printScreen(r, report.Filter{})
	default:
		err = a.printReport(r, report.Markdown)
	}
	if err != nil {
		return err
	}
	sameScreen := a.endsOnScreen() && a.ErrorIsTerminal()
	if (hasReport || a.json) && !sameScreen {
		a.Say("Run %s: %s", r.ID, report.Headline(r))
		for _, reason := range r.GateReasons() {
			a.Say("%s", reason)
		}
		if leadsOn(r) {
			a.Say("Next: %s", r.Next())
		}
	}
	return exitFor(r)
}

// leadsOn reports whether there is more to do with a run than to read its report.
func leadsOn(r *record.Record) bool {
	hasWork := r.Plan != nil || r.Supervision != nil || len(r.ProvenIDs()) > 0
	return !r.State.Closed() || hasWork || len(r.GateReasons()) > 0
}
