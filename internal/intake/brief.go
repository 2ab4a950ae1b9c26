package intake

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/synod/synod/internal/config"
	"github.com/synod/synod/internal/fault"
	"github.com/synod/synod/internal/run"
	"github.com/synod/synod/internal/store"
	"github.com/synod/synod/internal/task"
	"github.com/synod/synod/internal/text"
)

// BriefLimit keeps a brief within a prompt. An input has no such limit.
var BriefLimit = config.Limit{Bytes: 200 << 10, Kind: "a brief", Remedy: "give long texts with --input"}

// InputLimit is the size up to which a file can be quoted.
var InputLimit = config.Limit{Bytes: config.MaxFile, Kind: "an input", Remedy: "cut it down to the part that matters"}

// joinTask gives the run what its task knows, and what the request adds to that.
func (d *draft) joinTask(ctx context.Context) (err error) {
	tasks := task.In(d.Home, d.spec.Repository)
	t := tasks.Generated(d.Type, d.spec.ID)
	if d.Task != "" {
		if t, err = tasks.Open(d.Task); err != nil {
			return err
		}
	}
	history, err := tasks.History(t)
	if err != nil {
		return err
	}
	if err := d.takeSecrets(ctx, history); err != nil {
		return err
	}
	d.task, d.history = t, history
	d.spec.Task = t.Key
	d.spec.Brief = cmp.Or(strings.TrimSpace(d.Brief), d.secrets.Known.Text(t.Brief))
	d.spec.Issue = cmp.Or(d.Issue, issueOf(d.spec.Brief, history))
	d.spec.Directives = text.Union(t.Directives, d.Directives)
	d.spec.Answers = history.Answers()
	d.spec.Results = history.Results()
	d.spec.Declined = run.LatestDeclined(history.Declined())
	if err := d.addRelated(tasks, t); err != nil {
		return err
	}
	if err := d.freezeInputs(ctx, t); err != nil {
		return err
	}
	if err := BriefLimit.Check("the brief", d.spec.Brief); err != nil {
		return err
	}
	hasSubject := d.spec.Brief != "" || len(d.spec.Inputs) > 0 || d.Plan != nil || d.Failing != nil
	if d.spec.Type.NeedsBrief && !hasSubject {
		return fault.Usage("%s needs a brief", d.Type).Next("give it as an argument, or with --brief FILE")
	}
	return d.keepBrief()
}

// issueOf is the issue from which an earlier run of the task took this brief, if one did.
func issueOf(brief string, history task.History) (issue int) {
	for _, earlier := range history {
		if earlier.Issue != 0 && strings.Contains(brief, earlier.Brief) {
			issue = earlier.Issue
		}
	}
	return issue
}

// keepBrief lets the run's command name a brief that came from stdin.
func (d *draft) keepBrief() error {
	if d.spec.Brief == "" {
		return nil
	}
	return store.Write(d.folder.Path(store.BriefFile), []byte(d.spec.Brief))
}

// addRelated gives the run the results of the tasks that are related to its own.
func (d *draft) addRelated(tasks task.Store, t *task.Task) error {
	for _, tail := range slices.Concat(t.Related, d.Related) {
		other, err := tasks.Find(tail)
		if err != nil {
			return err
		}
		if other.Key == t.Key || slices.Contains(d.related, other.Key) {
			continue
		}
		history, err := tasks.History(other)
		if err != nil {
			return err
		}
		d.related = append(d.related, other.Key)
		d.spec.Results = append(d.spec.Results, history.Results()...)
	}
	return nil
}

func (d *draft) freezeInputs(ctx context.Context, t *task.Task) error {
	inputs := slices.Clone(d.Inputs)
	for _, kept := range t.Inputs {
		replaces := func(given Input) bool { return d.secrets.Known.Text(given.Name) == kept.Name }
		if slices.ContainsFunc(inputs, replaces) || d.replacesInput(kept.Name) {
			continue
		}
		content, done, err := d.Home.Run(kept.Run).Open(kept.File)
		if err != nil {
			d.note("The task's input %s is left out, as its copy is gone: %v.", kept.Name, err)
			continue
		}
		defer done()
		inputs = append(inputs, Input{kept.Name, text.Stored{SectionReader: content}})
	}
	for _, input := range inputs {
		input.Content = text.Until(ctx, input.Content)
		if err := d.freeze(store.InputsDir, &d.spec.Inputs, input); err != nil {
			return err
		}
	}
	return nil
}
