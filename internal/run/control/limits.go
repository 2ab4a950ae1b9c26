package control

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/synod/synod/internal/run"
)

const keptKB = run.MaxKeptBytes >> 10

// ErrTooLarge refuses a signal for its size alone.
var ErrTooLarge = fmt.Errorf("the signal is larger than %d KB", run.MaxSignal>>10)

// CheckSize is the part of Check that needs no run. A sender asks it before anything goes to the server.
func CheckSize(p Payload) error {
	if err := checkFields(p); err != nil {
		return err
	}
	if run.Size(p) > run.MaxSignal {
		return ErrTooLarge
	}
	return nil
}

func checkFields(p Payload) error {
	switch p := p.(type) {
	case AnswerQuestion:
		return checkWords("answer", p.Text, p.Question)
	case Reverify:
		return checkWords("note", p.Note, p.Findings...)
	case Message:
		return checkWords("message", p.Text, p.Stage)
	case Reject:
		return checkWords("reason", p.Reason)
	case Waive:
		return checkWords("reason", p.Reason, p.ID, p.Stage)
	case Pause:
		return checkNames(p.Stage)
	case Approve:
		return checkNames(p.Option)
	case Amend:
		return checkRuleIDs(p.Rules)
	case Resume:
		if !run.ValidAmount(p.BudgetUSD) || !run.ValidAmount(p.BudgetTokens) || !run.ValidAmount(p.MaxTurns) {
			return fmt.Errorf("a budget or a number of turns must be above zero, and at most %d", run.MaxNumber)
		}
		return checkWords("message", p.Message, slices.Concat(p.Without, []string{p.Model, p.Seat})...)
	default:
		return nil
	}
}

func checkWords(what, text string, names ...string) error {
	if err := CheckLength(what, text); err != nil {
		return err
	}
	return checkNames(names...)
}

func checkNames(names ...string) error {
	for _, name := range names {
		if len(name) > run.MaxName {
			return fmt.Errorf("the name %.20q… is longer than %d bytes", name, run.MaxName)
		}
	}
	return nil
}

func checkRuleIDs(rules []run.Rule) error {
	for _, rule := range rules {
		if err := checkNames(rule.ID); err != nil {
			return err
		}
	}
	return nil
}

// CheckLimits is the part of Check that holds a signal, and all that the run keeps of its kind, to the limits.
func (v Validator) CheckLimits(p Payload) error {
	if err := CheckSize(p); err != nil {
		return err
	}
	switch p := p.(type) {
	case AnswerQuestion:
		return v.roomForAnswer(p)
	case Reject:
		return roomForText("reasons for rejections", v.RejectedBytes, p.Reason)
	case Waive:
		return v.roomForWaiver(p.Waiver)
	case Message:
		return roomInQueue("messages", v.Messages, p.Text)
	case Resume:
		if p.Message == "" {
			return nil
		}
		return roomInQueue("messages", v.Messages, p.Message)
	case Reverify:
		return roomInQueue("requests for votes", v.Requests, p)
	case Amend:
		return roomInQueue("amendments", v.Amendments, p)
	default:
		return nil
	}
}

func (v Validator) roomForAnswer(a AnswerQuestion) error {
	kept := 0
	for _, answered := range v.Answers() {
		if answered.ID == a.Question { // it takes no more room to send it again
			return nil
		}
		kept += run.Size(answered.Answer)
	}
	return roomForText("answers", kept, a.Text)
}

func roomForText(what string, kept int, text string) error {
	size := run.Size(text)
	if size <= run.ShortText || kept+size <= run.MaxKeptBytes {
		return nil
	}
	return fmt.Errorf("with it, the run's %s would pass %d KB in all; one of up to %d bytes is still taken",
		what, keptKB, run.ShortText)
}

// roomForWaiver keeps half of the room for those with short reasons.
func (v Validator) roomForWaiver(w run.Waiver) error {
	others := slices.DeleteFunc(slices.Clone(v.Waivers), w.Same)
	size := run.Size(append(others, w))
	switch {
	case size > run.MaxKeptBytes/2 && run.Size(w.Reason) > run.ShortText:
		return fmt.Errorf("with it, the run's waivers would pass %d KB in all; give a reason of up to %d bytes",
			keptKB/2, run.ShortText)
	case size > run.MaxKeptBytes:
		return errors.New("the run has no room for another waiver; give an earlier one again, with a shorter reason")
	default:
		return nil
	}
}

func roomInQueue[T any](what string, waiting []T, next T) error {
	if run.Size(waiting)+run.Size(next) > run.MaxKeptBytes {
		return fmt.Errorf("with it, the %s that wait would pass %d KB in all; shorten it, or send it later", what, keptKB)
	}
	return nil
}

// CheckText refuses a text from the user that is empty or too long.
func CheckText(what, words string) error {
	if strings.TrimSpace(words) == "" {
		return fmt.Errorf("the %s has no text", what)
	}
	return CheckLength(what, words)
}

// CheckLength holds a text from the user to what a history can keep.
func CheckLength(what, words string) error {
	if len(words) > run.MaxSignalText {
		return fmt.Errorf("the %s is longer than %d KB; give long texts to a run with --input", what, run.MaxSignalText>>10)
	}
	return nil
}
