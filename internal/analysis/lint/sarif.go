// Package lint reads the SARIF that a check has printed, and words its results on changed lines for the agents.
package lint

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/owenrumney/go-sarif/v3/pkg/report/v210/sarif"

	"github.com/synod/synod/internal/text"
)

// Level is how serious a tool takes a result to be.
type Level string

// The levels of SARIF.
const (
	Error   Level = "error"
	Warning Level = "warning"
	Note    Level = "note"
)

// Result is one thing that a tool reports.
type Result struct {
	// Path starts at the repository's root. It is empty if the result is about no file of the repository.
	Path          string
	Line, EndLine int
	Level         Level
	Rule, Message string
}

// Log is what a check has reported.
type Log struct {
	Results []Result
	// Unfinished means that a tool says that it did not do all its work.
	Unfinished bool
}

// ErrNotSARIF means that the output has no whole SARIF log.
var ErrNotSARIF = errors.New("it printed no SARIF log on standard output")

// Read takes every SARIF log in a check's output. Tools and their wrappers print banners and summaries around it.
func Read(output []byte, checkout Checkout) (Log, error) {
	decoded, _ := text.Decode(output) // what is not text has no log
	var log Log
	found := false
	for object := range text.JSONObjects(decoded.Text) {
		raw := []byte(decoded.Text[object.Start:object.End])
		if object.Err != nil {
			log.Unfinished = log.Unfinished || strings.Contains(string(raw), `"runs"`) // a log that is cut off
			continue
		}
		runs, isLog, err := runsOf(raw)
		if err != nil {
			return Log{}, err
		}
		found = found || isLog
		for _, r := range runs {
			log.add(r, checkout)
		}
	}
	if !found {
		return Log{}, ErrNotSARIF
	}
	return log, nil
}

func runsOf(raw []byte) (runs []*sarif.Run, isLog bool, err error) {
	var outline struct {
		Version json.RawMessage `json:"version"`
		Runs    json.RawMessage `json:"runs"`
	}
	if err := json.Unmarshal(raw, &outline); err != nil || outline.Version == nil || outline.Runs == nil {
		return nil, false, err
	}
	if !strings.HasPrefix(string(outline.Version), `"2.`) {
		return nil, true, fmt.Errorf("its SARIF has the version %.20s, and synod reads 2.1.0", outline.Version)
	}
	if err := json.Unmarshal(outline.Runs, &runs); err != nil {
		return nil, true, fmt.Errorf("its SARIF is not valid: %w", err)
	}
	if runs == nil { // which is how a tool says that it could not start
		return nil, true, errors.New("its SARIF has no runs")
	}
	return present(runs), true, nil
}

// present drops the nulls of a list.
func present[T any](items []*T) []*T {
	return slices.DeleteFunc(slices.Clone(items), func(item *T) bool { return item == nil })
}

// value is what an optional property holds, or else the zero value.
func value[T any](optional *T) T {
	if optional == nil {
		optional = new(T)
	}
	return *optional
}

func (l *Log) add(r *sarif.Run, checkout Checkout) {
	failed := func(i *sarif.Invocation) bool { return i.ExecutionSuccessful != nil && !*i.ExecutionSuccessful }
	l.Unfinished = l.Unfinished || slices.ContainsFunc(present(r.Invocations), failed)
	driver := value(value(r.Tool).Driver)
	rules := map[string]sarif.ReportingDescriptor{}
	for _, rule := range present(driver.Rules) {
		rules[value(rule.ID)] = *rule
	}
	for _, result := range present(r.Results) {
		if !reportsFault(result) {
			continue
		}
		id := ruleID(result, driver)
		rule := rules[id]
		level := cmp.Or(result.Level, value(rule.DefaultConfiguration).Level, string(Warning))
		found := Result{Level: Level(level), Rule: id, Message: message(value(result.Message), rule)}
		if locations := present(result.Locations); len(locations) > 0 {
			place := value(locations[0].PhysicalLocation)
			region := value(place.Region)
			found.Path = checkout.resolve(r, place.ArtifactLocation)
			found.Line = max(value(region.StartLine), 1) // a result about a whole file has no line
			found.EndLine = max(value(region.EndLine), found.Line)
		}
		l.Results = append(l.Results, found)
	}
}

// reportsFault is false for a rule that passed, and for a result that is suppressed or has gone.
func reportsFault(result *sarif.Result) bool {
	inForce := func(s *sarif.Suppression) bool { return cmp.Or(value(s.Status), "accepted") == "accepted" }
	suppressed := slices.ContainsFunc(present(result.Suppressions), inForce)
	passed := result.Kind == "pass" || result.Kind == "notApplicable"
	return !suppressed && !passed && value(result.BaselineState) != "absent"
}

func ruleID(result *sarif.Result, driver sarif.ToolComponent) string {
	id := cmp.Or(value(result.RuleID), value(value(result.Rule).ID))
	if id == "" && result.RuleIndex >= 0 && result.RuleIndex < len(driver.Rules) {
		return value(value(driver.Rules[result.RuleIndex]).ID)
	}
	return id
}

// message fills in the placeholders of a result's text, or of the rule's text that it names.
func message(m sarif.Message, rule sarif.ReportingDescriptor) string {
	words := cmp.Or(value(m.Text), value(rule.MessageStrings[value(m.ID)].Text), value(m.Markdown),
		value(value(rule.ShortDescription).Text))
	var pairs []string
	for i, argument := range m.Arguments {
		pairs = append(pairs, fmt.Sprintf("{%d}", i), argument)
	}
	return strings.NewReplacer(pairs...).Replace(words)
}
