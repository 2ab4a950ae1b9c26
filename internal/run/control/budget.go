package control

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/synod/synod/internal/run"
)

// Budget is what a run may spend, and what it has spent.
type Budget struct {
	Limit run.Amount `json:"limit"`
	Spent run.Amount `json:"spent"`
	// Unknown counts the calls that could not be held to the limit, until the user has accepted that.
	Unknown int `json:"unknown,omitempty"`
}

// Set reports whether there is a budget.
func (b Budget) Set() bool { return b.Limit != run.Amount{} }

// freeCodes end a call before any model has seen it.
var freeCodes = []run.ErrorCode{
	run.CodeUsageLimit, run.CodeLogin, run.CodeUnknownModel, run.CodeNotStarted, run.CodeNotAllowed,
}

// Charge counts one call.
func (b *Budget) Charge(o run.Outcome) {
	if o.Usage == nil {
		if !slices.Contains(freeCodes, o.Code) {
			b.Unknown++
		}
		return
	}
	cost, priced := o.Usage.Cost()
	b.Spent.USD += cost
	b.Spent.Tokens += o.Usage.Tokens()
	if b.Limit.USD > 0 && !priced || b.Limit.Tokens > 0 && o.Usage.Tokens() == 0 {
		b.Unknown++
	}
}

// Obstacle says why no call may start, if none may.
func (b Budget) Obstacle() string {
	switch {
	case b.Limit.USD > 0 && b.Spent.USD >= b.Limit.USD:
		return fmt.Sprintf("$%.4g of $%.4g are spent", b.Spent.USD, b.Limit.USD)
	case b.Limit.Tokens > 0 && b.Spent.Tokens >= b.Limit.Tokens:
		return fmt.Sprintf("%d of %d tokens are spent", b.Spent.Tokens, b.Limit.Tokens)
	case b.Unknown > 0:
		return "a call's usage is unknown, so the budget cannot be kept"
	default:
		return ""
	}
}

// Left is what one more call may use.
func (b Budget) Left() run.Amount {
	return run.Amount{USD: max(b.Limit.USD-b.Spent.USD, 0), Tokens: max(b.Limit.Tokens-b.Spent.Tokens, 0)}
}

// Raised is the budget after a resume, which also accepts the unknown usage so far.
func (b Budget) Raised(r Resume) Budget {
	b.Limit.USD = cmp.Or(r.BudgetUSD, b.Limit.USD)
	b.Limit.Tokens = cmp.Or(r.BudgetTokens, b.Limit.Tokens)
	b.Unknown = 0
	return b
}

// RaiseFlag is the flag with which a resume gets past the budget. Unknown usage needs none.
func (b Budget) RaiseFlag() string {
	left := b.Left()
	switch {
	case b.Limit.USD > 0 && left.USD == 0:
		return fmt.Sprintf(" --budget-usd %.4g", b.Spent.USD+b.Limit.USD)
	case b.Limit.Tokens > 0 && left.Tokens == 0:
		return fmt.Sprint(" --budget-tokens ", b.Spent.Tokens+b.Limit.Tokens)
	default:
		return ""
	}
}
