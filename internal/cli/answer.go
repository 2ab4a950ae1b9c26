package cli

import (
	"context"
	"strings"

	"github.com/spf13/cobra"

	"github.com/synod/synod/internal/client"
	"github.com/synod/synod/internal/fault"
	"github.com/synod/synod/internal/run/control"
	"github.com/synod/synod/internal/text"
)

// revisionFlag returns what the sender expects, once the flags are parsed.
func revisionFlag(cmd *cobra.Command) func() control.Expectation {
	revision := cmd.Flags().Int("revision", 0, "refuse unless the run is still at revision `N`")
	return func() control.Expectation {
		if !cmd.Flags().Changed("revision") {
			return control.Expectation{}
		}
		return control.Expectation{Revision: revision}
	}
}

func newAnswerCommand(a *app) *cobra.Command {
	var file string
	cmd := &cobra.Command{
		Use:   "answer RUN QUESTION TEXT",
		Short: "Answer an agent's question",
		Long: "Answer an agent's question. With a QUESTION, --file holds its answer. With none, it holds\n" +
			"several: as lines that start `q1: `, or as a JSON object from ids to texts.\n" +
			"An answer to a run that has ended goes to the later runs of its task.",
		Args: cobra.RangeArgs(1, 3),
	}
	cmd.Flags().StringVar(&file, "file", "", "read from `FILE` (- is standard input)")
	expected := revisionFlag(cmd)
	cmd.RunE = a.onRun(func(ctx context.Context, r *client.Run, args []string) error {
		answers, err := a.gatherAnswers(ctx, r, args, file)
		if err != nil {
			return err
		}
		if expectation := expected(); expectation.Revision != nil {
			answers[0].Expectation = expectation
		}
		if err := r.AnswerAll(ctx, answers); err != nil {
			return err
		}
		return a.acknowledge(r, "Took "+text.Count(len(answers), "answer")+".")
	})
	return a.jsonFlag(cmd)
}

func (a *app) gatherAnswers(
	ctx context.Context, r *client.Run, args []string, file string,
) ([]control.AnswerQuestion, error) {
	if (len(args) == 2) == (file != "") {
		return nil, fault.Usage("give the answer either as QUESTION TEXT or with --file").Next("see `synod answer --help`")
	}
	if file == "" {
		return []control.AnswerQuestion{{Question: client.QuestionID(args[0]), Text: args[1]}}, nil
	}
	if len(args) == 1 {
		content, err := a.readText(ctx, file, client.AnswerLimit)
		return []control.AnswerQuestion{{Question: client.QuestionID(args[0]), Text: strings.TrimSpace(content)}}, err
	}
	content, err := a.readText(ctx, file, client.AnswersLimit)
	if err != nil {
		return nil, err
	}
	current, err := r.Record()
	if err != nil {
		return nil, err
	}
	return client.ParseAnswers(shownName(file), content, current.Questions)
}
