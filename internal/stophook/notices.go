package stophook

import (
	"fmt"
	"strings"

	"github.com/synod/synod/internal/analysis"
	"github.com/synod/synod/internal/fault"
	"github.com/synod/synod/internal/run"
	"github.com/synod/synod/internal/text"
)

const (
	causeLimit = 400
	maxNames   = 5
)

func (h *hook) notChecked(err error) string { return h.problem("Nothing was checked", err) }

func (h *hook) notRead(err error) string {
	if err == nil {
		return ""
	}
	return h.problem("The branch's findings were not handed on", err)
}

func (h *hook) problem(outcome string, err error) string {
	w := writer{h.secrets}
	next := fault.NextStep(err)
	if next == "" {
		next = "`synod doctor` checks the set-up"
	}
	cause := strings.TrimRight(w.line(err.Error(), causeLimit), ".")
	return fmt.Sprintf("%s: %s. Next: %s.", outcome, cause, w.line(next, causeLimit))
}

func (r result) summary() string {
	switch {
	case len(r.failed) > 0:
		return fmt.Sprintf("These checks fail: %s (`synod report %s`).", listed(namesOf(r.failed)), r.run)
	case r.earlier:
		return fmt.Sprintf("The checks have passed on these files before (run %s).", r.run)
	case len(r.flaky) > 0:
		return fmt.Sprintf("The checks pass, but these only at the second try: %s (run %s).", listed(r.flaky), r.run)
	default:
		return fmt.Sprintf("The checks pass (run %s).", r.run)
	}
}

// unchecked names what the checks could not see, since a pass says nothing of it.
func unchecked(omitted []run.Omission) string {
	var names []string
	for _, o := range omitted {
		names = append(names, text.Line(o.Path)+" ("+o.Reason+")")
	}
	if len(names) == 0 {
		return ""
	}
	return " They ran without " + listed(names) + "."
}

func sentBack(round, rounds int, handed []analysis.Earlier) string {
	with := ""
	if len(handed) > 0 {
		with = fmt.Sprintf(" with %s (%s)", text.Count(len(handed), "confirmed finding"), listed(idsOf(handed)))
	}
	return fmt.Sprintf("The agent is sent back%s, in round %d of %d.", with, round, rounds)
}

func outOfRounds(rounds int, checked result) string {
	let := "The agent is let go after " + text.Count(rounds, "round")
	if len(checked.failed) > 0 {
		return let + ", and the checks still fail."
	}
	return let + "."
}

// waiting tells of findings that the agent has not been handed.
func waiting(findings []analysis.Earlier) string {
	if len(findings) == 0 {
		return ""
	}
	return fmt.Sprintf("This branch has %s (%s), which the agent will get after its next change.",
		text.Count(len(findings), "confirmed finding"), listed(idsOf(findings)))
}

func listed(names []string) string {
	return text.Clip(text.Line(text.Capped(names, maxNames)), causeLimit)
}
