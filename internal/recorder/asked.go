package recorder

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"

	"github.com/synod/synod/internal/agent"
	"github.com/synod/synod/internal/analysis"
	"github.com/synod/synod/internal/run"
	"github.com/synod/synod/internal/run/control"
	"github.com/synod/synod/internal/run/record"
	"github.com/synod/synod/internal/run/state"
	"github.com/synod/synod/internal/store"
	"github.com/synod/synod/internal/text"
)

// This file has the questions that the user has asked about a run's findings. They join the record last, so that
// nothing else in it is worked out from them.

// asksDir has the state of each question, under its number.
const asksDir = "asks"

func askFile(folder store.Folder, number int) string {
	return folder.Path(asksDir, strconv.Itoa(number)+".json")
}

// LastAskNumber is the number of the run's latest question, or 0.
func LastAskNumber(folder store.Folder) int { return slices.Max(append(askNumbers(folder), 0)) }

func askNumbers(folder store.Folder) []int {
	entries, _ := os.ReadDir(folder.Path(asksDir)) // most runs have none
	var numbers []int
	for _, entry := range entries {
		if number, err := strconv.Atoi(strings.TrimSuffix(entry.Name(), ".json")); err == nil {
			numbers = append(numbers, number)
		}
	}
	slices.Sort(numbers)
	return numbers
}

func readAsk(folder store.Folder, number int) (*state.Progress, error) {
	progress, err := store.ReadJSON[state.Progress](askFile(folder, number))
	if err == nil && progress.Ask == nil {
		err = fmt.Errorf("%s holds no question", askFile(folder, number))
	}
	return &progress, err
}

// OpenState is the state of the workflow that has the run's id now: a pending question's, or else the run's own.
func OpenState(folder store.Folder) (*state.Progress, error) {
	last, err := readAsk(folder, LastAskNumber(folder))
	if err == nil && last.Outcome == "" {
		return last, nil
	}
	return folder.Progress()
}

// ChargeAsks adds what the questions have cost to the budget of a run that is about to make further calls.
func ChargeAsks(folder store.Folder, root *state.Progress) {
	root.Budget = budgetWithAsks(folder, root)
	root.AsksCharged = LastAskNumber(folder)
}

func budgetWithAsks(folder store.Folder, root *state.Progress) control.Budget {
	budget := root.Budget
	for _, number := range askNumbers(folder) {
		asked, err := readAsk(folder, number)
		if err != nil || number <= root.AsksCharged || !budget.Set() {
			continue
		}
		budget.Spent.USD += asked.Budget.Spent.USD
		budget.Spent.Tokens += asked.Budget.Spent.Tokens
		budget.Unknown += asked.Budget.Unknown
	}
	return budget
}

// storeAsk stores the state of a question, and returns that of its run.
func storeAsk(folder store.Folder, progress *state.Progress) (*state.Progress, error) {
	if err := store.WriteJSON(askFile(folder, progress.Ask.Number), progress); err != nil {
		return nil, err
	}
	return folder.Progress()
}

// addAsked adds the questions with their calls. One that cannot be read costs a note, and not the run's result.
func addAsked(r *record.Record, folder store.Folder, root *state.Progress) {
	numbers := askNumbers(folder)
	if len(numbers) == 0 {
		return
	}
	// A stale record has them already.
	r.Asked = nil
	r.Dispatches = slices.DeleteFunc(r.Dispatches, func(d record.Dispatch) bool { return d.Kind == run.KindAsk })
	r.Active = slices.DeleteFunc(r.Active, func(a record.ActiveCall) bool { return a.Kind == run.KindAsk })
	for _, number := range numbers {
		if err := addAsk(r, folder, number); err != nil {
			r.Notes = append(r.Notes, fmt.Sprintf("Question %d of `synod ask` is left out: %s.", number, err))
		}
	}
	slices.SortStableFunc(r.Dispatches, func(a, b record.Dispatch) int { return a.StartedAt.Compare(b.StartedAt) })
	r.Budget = budgetWithAsks(folder, root)
	for i, f := range r.Findings {
		r.Findings[i].Asked = r.AskedAbout(f.ID)
	}
}

func addAsk(r *record.Record, folder store.Folder, number int) error {
	progress, err := readAsk(folder, number)
	if err != nil {
		return err
	}
	spec, err := folder.Spec()
	if err != nil {
		return err
	}
	var calls record.Record
	t := &Texts{Folder: folder, Spec: spec, Progress: progress}
	t.addCalls(&calls)
	for i := range calls.Dispatches {
		calls.Dispatches[i].Blind = false // or the run's own result would seem to rest on a blind answer
	}
	r.Dispatches = append(r.Dispatches, calls.Dispatches...)
	r.Active = append(r.Active, calls.Active...)

	ask := progress.Ask
	input, errInput := store.GetJSON[agent.CallInput](folder, ask.Input)
	answer, errAnswer := store.GetJSON[agent.Answer](folder, ask.Answer)
	if err := errors.Join(errInput, errAnswer); err != nil {
		return err
	}
	asked := analysis.Asked{
		Number: number, Finding: ask.Finding, Worker: ask.Worker, Question: input.Ask.Question, AskedAt: ask.AskedAt,
		Status: askStatus(progress), Answer: answer.Summary, Evidence: answer.Evidence,
		Resumed: ask.Resumed, Blind: ask.Blind,
	}
	if asked.Status == analysis.AskFailed {
		asked.Failure = askFailure(progress, calls.Dispatches)
	}
	r.Asked = append(r.Asked, asked)
	return nil
}

// askStatus lets an answer stand that came just before a cancellation, since it has been paid for.
func askStatus(progress *state.Progress) analysis.AskStatus {
	switch {
	case progress.Outcome == "":
		return analysis.AskPending
	case progress.Ask.Answer.Path != "":
		return analysis.AskAnswered
	case progress.Outcome == run.Cancelled:
		return analysis.AskCancelled
	default:
		return analysis.AskFailed
	}
}

func askFailure(progress *state.Progress, calls []record.Dispatch) string {
	const longest = 400
	var causes []string
	if n := len(calls); n > 0 && calls[n-1].Error != nil {
		last := calls[n-1].Error
		causes = append(causes, fmt.Sprintf("%s: %s", last.Code, text.Clip(text.Line(last.Message), longest)))
	}
	if obstacle := progress.Budget.Obstacle(); obstacle != "" {
		causes = append(causes, obstacle)
	}
	return cmp.Or(progress.Failure, strings.Join(causes, "; "), "no call was made")
}
