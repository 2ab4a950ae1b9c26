package intake

import (
	"context"
	"errors"
	"io/fs"
	"slices"

	"github.com/synod/synod/internal/config"
	"github.com/synod/synod/internal/run"
	"github.com/synod/synod/internal/text"
)

// maxNamedRules bounds the ids in a note.
const maxNamedRules = 10

func (d *draft) readRules() error {
	rules := d.Rules
	if rules == nil {
		content, err := d.project.Read(config.RulesFile)
		if errors.Is(err, fs.ErrNotExist) {
			return nil
		}
		if err != nil {
			return err
		}
		rules = &Text{config.ProjectPath(config.RulesFile), content}
	}
	file, notes, err := config.ParseRules(rules.Name, d.secrets.Known.Text(rules.Content))
	d.spec.Rules = file
	d.noteAll(notes)
	return err
}

// scopeRules keeps from an analysis the rules that are about other paths, and names them.
func (d *draft) scopeRules(ctx context.Context) error {
	file := d.spec.Rules
	if file == nil || !slices.ContainsFunc(file.Rules, run.HasScope) {
		return nil
	}
	all, err := d.Source.Files(ctx, d.spec.Snapshot.Commit)
	if err != nil {
		return err
	}
	if d.spec.Change != nil {
		file.LimitTo(d.changedPaths())
	} else {
		atHand := d.atHand()
		file.LimitTo(slices.DeleteFunc(slices.Clone(all), func(path string) bool { return !atHand(path) }))
	}
	var elsewhere, nowhere []string
	for _, rule := range file.OutOfScope {
		if run.RuleApplies(rule, all) {
			elsewhere = append(elsewhere, rule.ID)
		} else {
			nowhere = append(nowhere, rule.ID)
		}
	}
	if len(elsewhere) > 0 {
		d.note("The agents are not given %s about other paths (%s).",
			text.Count(len(elsewhere), "rule"), text.Capped(elsewhere, maxNamedRules))
	}
	if len(nowhere) > 0 {
		d.note("The agents are not given %s whose paths match no file of the repository (%s). Check the paths in %s.",
			text.Count(len(nowhere), "rule"), text.Capped(nowhere, maxNamedRules), file.Path)
	}
	return nil
}
