package activities

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/synod/synod/internal/agent"
	"github.com/synod/synod/internal/agent/answer"
	"github.com/synod/synod/internal/agent/provider"
	"github.com/synod/synod/internal/analysis/evidence"
	"github.com/synod/synod/internal/run"
	"github.com/synod/synod/internal/run/frozen"
	"github.com/synod/synod/internal/store"
	"github.com/synod/synod/internal/workspace"
)

// completeQuotes reports whether the agent is to be asked for better quotes, and stores what it is to be told.
// If this call was that request, it returns the earlier answer with the new quotes.
func (c *call) completeQuotes(parsed agent.Answer, input agent.CallInput) (agent.Answer, bool, error) {
	if c.Reason == agent.AfterMissingQuotes {
		first, err := store.ReadJSON[agent.Answer](c.before(store.AnswerFile))
		return answer.WithQuotesFrom(first, parsed), false, err
	}
	if c.Key.Kind.Access() != run.AccessRead {
		return parsed, false, nil
	}
	least := run.Medium
	if c.spec.Policy.FailOn == run.Low {
		least = run.Low
	}
	unquoted := answer.Unquoted(c.Key.Kind, parsed, input.Findings, least)
	adapter := c.spec.Providers[c.seat.Provider].Adapter
	if adapter != provider.Command && !c.native() { // the command protocol lets a verdict come bare
		unquoted = append(unquoted, answer.BareVerdicts(parsed)...)
	}
	if len(unquoted) == 0 {
		return parsed, false, nil
	}
	return parsed, true, store.Write(c.file(store.ProblemFile), []byte(strings.Join(unquoted, "\n")))
}

// checkQuotes looks the answer's quotes up in all that the agent could read.
func (c *call) checkQuotes(ctx context.Context, parsed *agent.Answer, answers []run.Exchange) error {
	checkout, err := c.checkout()
	if err != nil {
		return err
	}
	sources, err := c.librarySources(ctx, checkout.Work())
	if err != nil {
		return err
	}
	return withLibrary(ctx, c.folder, c.spec, answers, func(library *evidence.Library) {
		library.At(c.Commit, c.Base)
		library.Outside = sources
		if c.SetUp {
			library.Installed = workspace.BuildCheckout{Checkout: checkout}.Installed()
		}
		library.CheckAll(parsed)
	})
}

// withLibrary opens everything that the run's quotes may come from.
func withLibrary(
	ctx context.Context, folder store.Folder, spec *frozen.Spec, answers []run.Exchange, use func(*evidence.Library),
) error {
	objects, err := workspace.OpenFor(folder, spec.Repository).Objects(ctx)
	if err != nil {
		return err
	}
	if !objects.Has(spec.Snapshot.Commit) { // or every quote would be taken for invented
		return errors.Join(fmt.Errorf("the repository has lost commit %.10s", spec.Snapshot.Commit), objects.Close())
	}
	library := evidence.New(objects, spec)
	library.Secrets = folder.Secrets()
	for _, exchange := range answers {
		library.Add(run.InAnswer, string(run.InAnswer)+" "+exchange.ID, exchange.Answer)
	}
	for _, input := range spec.Inputs {
		file, done, err := folder.Open(input.File)
		if err != nil {
			return errors.Join(err, objects.Close())
		}
		defer done()
		library.AddFile(run.InInput, input.Name, copyName(input.File), file)
	}
	linters, err := linterTexts(folder, spec)
	if err != nil {
		return errors.Join(err, objects.Close())
	}
	for _, results := range linters {
		library.Add(run.InInput, results.Name, results.Text)
	}
	use(library)
	return errors.Join(library.Err(), objects.Close())
}
