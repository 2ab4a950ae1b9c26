package run

import (
	"cmp"
	"fmt"
	"slices"
)

// Amount is dollars and tokens. As a limit, a part that is zero limits nothing.
type Amount struct {
	USD    float64 `json:"usd,omitempty"`
	Tokens int64   `json:"tokens,omitempty"`
}

// Budget is what a run may spend, and what it has spent.
type Budget struct {
	Limit Amount `json:"limit"`
	Spent Amount `json:"spent"`
	// Unknown counts the calls that could not be held to the limit, until the user has accepted that.
	Unknown int `json:"unknown,omitempty"`
}

// Set reports whether there is a budget.
func (b Budget) Set() bool { return b.Limit != Amount{} }

// Charge counts one call.
func (b *Budget) Charge(o Outcome) {
	if o.Usage == nil {
		// With these codes no model has seen the call.
		if !slices.Contains([]ErrorCode{CodeUsageLimit, CodeLogin, CodeUnknownModel, CodeNotStarted, CodeNotAllowed}, o.Code) {
			b.Unknown++
		}
		return
	}
	cost, priced := o.Usage.Cost()
	b.Spent.USD, b.Spent.Tokens = b.Spent.USD+cost, b.Spent.Tokens+o.Usage.Tokens()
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
func (b Budget) Left() Amount {
	return Amount{USD: max(b.Limit.USD-b.Spent.USD, 0), Tokens: max(b.Limit.Tokens-b.Spent.Tokens, 0)}
}

// Raised is the budget after a resume, which also accepts the unknown usage so far.
func (b Budget) Raised(r Resume) Budget {
	b.Limit, b.Unknown = Amount{USD: cmp.Or(r.BudgetUSD, b.Limit.USD), Tokens: cmp.Or(r.BudgetTokens, b.Limit.Tokens)}, 0
	return b
}

// Exceeds reports whether the usage is past a limit.
func (u *Usage) Exceeds(limit Amount) bool {
	if u == nil {
		return false
	}
	cost, _ := u.Cost()
	return limit.USD > 0 && cost > limit.USD || limit.Tokens > 0 && u.Tokens() > limit.Tokens
}

// Tokens counts input and output together.
func (u *Usage) Tokens() int64 { return u.InputTokens + u.OutputTokens }

// Cost is the reported one, or else the estimate.
func (u *Usage) Cost() (usd float64, known bool) {
	if cost := cmp.Or(u.CostUSD, u.EstimatedUSD); cost != nil {
		return *cost, true
	}
	return 0, false
}

// raising is the flag with which a resume gets past the budget. Unknown usage needs none.
func (b Budget) raising() string {
	switch left := b.Left(); {
	case b.Limit.USD > 0 && left.USD == 0:
		return fmt.Sprintf(" --budget-usd %.4g", b.Spent.USD+b.Limit.USD)
	case b.Limit.Tokens > 0 && left.Tokens == 0:
		return fmt.Sprint(" --budget-tokens ", b.Spent.Tokens+b.Limit.Tokens)
	default:
		return ""
	}
}

// Price is in dollars for a million tokens, as it stood on a date.
type Price struct {
	Input  float64 `json:"input" toml:"input"`
	Cached float64 `json:"cached" toml:"cached"`
	Output float64 `json:"output" toml:"output"`
	Date   string  `json:"date" toml:"date"`
}

// Estimate adds synod's own figure to a usage that has tokens and no cost.
func (p Price) Estimate(u *Usage) {
	if u != nil && u.CostUSD == nil && u.Tokens() > 0 {
		cached := min(u.CachedInputTokens, u.InputTokens)
		u.EstimatedUSD = new((float64(u.InputTokens-cached)*p.Input + float64(cached)*cmp.Or(p.Cached, p.Input) + float64(u.OutputTokens)*p.Output) / 1e6)
	}
}

// Spending sums the usage of calls, and counts those for which a figure is unknown.
type Spending struct {
	Calls int `json:"calls"`
	// InputTokens includes the cached ones.
	InputTokens       int64 `json:"inputTokens"`
	CachedInputTokens int64 `json:"cachedInputTokens"`
	OutputTokens      int64 `json:"outputTokens"`
	// CostUSD is what the providers reported. EstimatedUSD is for Estimated of the calls without that.
	CostUSD       float64 `json:"costUSD"`
	EstimatedUSD  float64 `json:"estimatedUSD"`
	WithoutTokens int     `json:"callsWithoutTokens"`
	WithoutCost   int     `json:"callsWithoutCost"`
	Estimated     int     `json:"callsEstimated"`
}

// Add counts one call.
func (s *Spending) Add(u *Usage) {
	if s.Calls++; u == nil {
		s.WithoutTokens++
		s.WithoutCost++
		return
	}
	s.InputTokens, s.CachedInputTokens, s.OutputTokens = s.InputTokens+u.InputTokens, s.CachedInputTokens+u.CachedInputTokens, s.OutputTokens+u.OutputTokens
	if u.CostUSD != nil {
		s.CostUSD += *u.CostUSD
		return
	}
	if s.WithoutCost++; u.EstimatedUSD != nil {
		s.Estimated, s.EstimatedUSD = s.Estimated+1, s.EstimatedUSD+*u.EstimatedUSD
	}
}
