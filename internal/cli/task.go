package cli

import (
	"context"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/synod/synod/internal/agent/prompt"
	"github.com/synod/synod/internal/config"
	"github.com/synod/synod/internal/report"
	"github.com/synod/synod/internal/run"
	"github.com/synod/synod/internal/table"
	"github.com/synod/synod/internal/task"
	"github.com/synod/synod/internal/text"
)

func newTaskCommand(a *app) *cobra.Command {
	return parentCommand("task", "See where tasks stand, and what to run next",
		a.jsonFlag(&cobra.Command{
			Use: "list", Short: "List the tasks, the latest first", Args: cobra.NoArgs,
			RunE: func(cmd *cobra.Command, _ []string) error { return a.listTasks(cmd.Context()) },
		}),
		a.jsonFlag(&cobra.Command{
			Use: "show KEY", Short: "Show a task's record", Args: cobra.ExactArgs(1),
			RunE: func(cmd *cobra.Command, args []string) error { return a.showTask(cmd.Context(), args[0]) },
		}),
	)
}

// tasks also returns the types that can be run here.
func (a *app) tasks(ctx context.Context) (task.Store, []string, error) {
	home, err := a.LocateHome()
	repo := a.Here(ctx)
	return task.In(home, repo), prompt.Catalogue{Project: config.Project{Root: repo.Root}}.Names(), err
}

func (a *app) listTasks(ctx context.Context) error {
	tasks, types, err := a.tasks(ctx)
	if err != nil {
		return err
	}
	all, unread := tasks.All()
	if unread != nil {
		a.Say("Left out: %s", unread)
	}
	var standings run.List[task.Standing]
	rows := [][]string{{"TASK", "RUNS", "STANDS AT", "NEXT"}}
	for _, t := range all {
		s, err := tasks.Standing(t, types)
		if err != nil {
			a.Say("Task %s is left out: %s", t.Key, err)
			continue
		}
		standings = append(standings, s)
		rows = append(rows, []string{s.Key, fmt.Sprint(len(s.Runs)), s.Type + " " + string(s.State), s.Next})
	}
	if a.json {
		return printJSON(a, standings)
	}
	return a.printTable(rows)
}

func (a *app) showTask(ctx context.Context, key string) error {
	tasks, types, err := a.tasks(ctx)
	if err != nil {
		return err
	}
	t, err := tasks.Find(key)
	if err != nil {
		return err
	}
	s, err := tasks.Standing(t, types)
	if err != nil {
		return err
	}
	if a.json {
		return printJSON(a, s)
	}
	a.Print("Task %s", s.Key)
	if s.Brief != "" {
		a.Print("Brief (SHA-256 %s):\n  %s", s.BriefSHA256, strings.ReplaceAll(text.Clip(s.Brief, 1000), "\n", "\n  "))
	}
	for _, directive := range s.Directives {
		a.Print("Directive: %s", text.Line(directive))
	}
	for _, related := range s.Related {
		a.Print("Related: %s", related)
	}
	for _, input := range s.Inputs {
		a.Print("Input: %s", text.Line(input.Name))
	}
	for _, exchange := range s.Answers {
		a.Print("Answered: %s → %s", text.Line(exchange.Question), text.Line(exchange.Answer))
	}
	for _, r := range s.History {
		a.Print("Run %s, %s, %s: %s", r.ID, table.Time(r.CreatedAt), r.Type, report.Headline(r))
		for _, q := range run.OpenQuestions(r.Questions) {
			a.Print("  open: %s %s", q.ID, text.Line(q.Text))
		}
	}
	for _, stage := range s.Stages {
		a.Print("Stage %s: %s %.10s", stage.ID, stage.State, stage.Commit)
		for _, v := range stage.Verifications {
			a.Print("  in %.10s, verified by run %s", v.Commit, v.Run)
		}
		if stage.Handoff != "" {
			a.Print("  handed off by run %s %s", stage.Handoff, stage.PR)
		}
		if stage.Landed != "" {
			a.Print("  in the base, by %s", stage.Landed)
		}
	}
	for _, declined := range s.Declined {
		a.Print("Rejected: the %s of run %s: %s", declined.What, declined.Run, text.Line(declined.Reason))
	}
	for _, end := range s.RuledOut {
		a.Print("%s", text.Line(report.DeadEnd(end)))
	}
	a.Print("Next: %s", s.Next)
	return nil
}
