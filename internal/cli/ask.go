package cli

import (
	"context"
	"io"
	"strings"

	"github.com/spf13/cobra"

	"github.com/synod/synod/internal/analysis"
	"github.com/synod/synod/internal/client"
	"github.com/synod/synod/internal/config"
	"github.com/synod/synod/internal/report"
)

func newAskCommand(a *app) *cobra.Command {
	var question client.Question
	var runName string
	cmd := &cobra.Command{
		Use:   "ask FINDING QUESTION",
		Short: "Ask a seat about a finding",
		Long: "Ask a seat about a finding, in its own conversation where that can be resumed. This makes an agent call.\n" +
			"The answer's quotes are looked up, and it stays with the run. It changes neither the finding nor the gate.\n" +
			"FINDING is an id or the start of one. A QUESTION of - is read from standard input.",
		Args: cobra.MinimumNArgs(2),
	}
	flags := cmd.Flags()
	flags.StringVar(&question.Seat, "seat", "", "the `SEAT` to ask (default: one that raised the finding)")
	flags.StringVar(&runName, "run", "", "ask in `RUN` (default: the latest of this repository that has the finding)")
	flags.Float64Var(&question.Budget.USD, "budget-usd", 0,
		"let the question cost `DOLLARS`, instead of what is left of the run's budget")
	flags.Int64Var(&question.Budget.Tokens, "budget-tokens", 0,
		"let the question use `N` tokens, instead of what is left of the run's budget")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		question.Finding = args[0]
		question.Text = strings.Join(args[1:], " ")
		return a.askSeat(cmd.Context(), runName, question)
	}
	return a.jsonFlag(cmd)
}

// askDocument is a question as the run's record has it, with the run's id.
type askDocument struct {
	Run string `json:"run"`
	analysis.Asked
}

func (a *app) askSeat(ctx context.Context, runName string, question client.Question) (err error) {
	if question.Text == stdinName {
		question.Text, err = a.readText(ctx, stdinName, config.FileLimit)
	}
	if err != nil {
		return err
	}
	r, err := a.OpenForFinding(ctx, runName, question.Finding)
	if err != nil {
		return err
	}
	defer r.Close()
	pending, err := r.Ask(ctx, question)
	if err != nil {
		return err
	}
	a.Say("Asking %s about finding %s of run %s.", pending.Worker, pending.Finding, r.ID)
	asked, err := r.AwaitAnswer(ctx, pending.Number)
	if ctx.Err() != nil {
		asked, err = a.cancelQuestion(context.WithoutCancel(ctx), r, pending.Number)
	}
	if err != nil {
		return err
	}
	if err := r.Unanswered(asked); err != nil {
		return err
	}
	err = a.printReply(r, asked)
	a.Say("%s", report.ReplyFacts(asked))
	return err
}

func (a *app) printReply(r *client.Run, asked analysis.Asked) error {
	if a.json {
		return printJSON(a, askDocument{r.ID, asked})
	}
	if !a.OutputIsTerminal() {
		a.Print("%s", report.Reply(asked))
		return nil
	}
	current, err := r.Record()
	if err != nil {
		return err
	}
	_, err = io.WriteString(a.Out, report.ReplyScreen(current, asked, a.OutputTerminal()))
	return err
}

// cancelQuestion returns the question as it has ended, which may be with an answer that came just in time.
func (a *app) cancelQuestion(ctx context.Context, r *client.Run, number int) (analysis.Asked, error) {
	a.Say("Cancelling the question.")
	if err := r.CancelQuestion(ctx, number); err != nil {
		return analysis.Asked{}, err
	}
	return r.AwaitAnswer(ctx, number)
}
