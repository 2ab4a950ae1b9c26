package run

import "cmp"

// Usage is what a provider reported for one call. InputTokens includes the cached ones.
type Usage struct {
	InputTokens       int64    `json:"inputTokens"`
	CachedInputTokens int64    `json:"cachedInputTokens,omitempty"`
	OutputTokens      int64    `json:"outputTokens"`
	CostUSD           *float64 `json:"costUSD"`
	// EstimatedUSD is synod's own figure, from the tokens and the catalogue, where the provider gave none.
	EstimatedUSD *float64 `json:"estimatedUSD,omitempty"`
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

// Known returns nil for a usage that says nothing, so that it is never shown as free.
// A figure that is negative or above MaxNumber counts as not given.
func (u Usage) Known() *Usage {
	u.InputTokens = max(u.InputTokens, 0)
	u.CachedInputTokens = max(u.CachedInputTokens, 0)
	u.OutputTokens = max(u.OutputTokens, 0)
	if max(u.InputTokens, u.CachedInputTokens, u.OutputTokens) > MaxNumber {
		u.InputTokens, u.CachedInputTokens, u.OutputTokens = 0, 0, 0
	}
	if u.CostUSD != nil && !ValidAmount(*u.CostUSD) {
		u.CostUSD = nil
	}
	u.EstimatedUSD = nil
	if u.InputTokens == 0 && u.OutputTokens == 0 && (u.CostUSD == nil || *u.CostUSD == 0) {
		return nil
	}
	return &u
}

// Amount is dollars and tokens. As a limit, a part that is zero limits nothing.
type Amount struct {
	USD    float64 `json:"usd,omitempty"`
	Tokens int64   `json:"tokens,omitempty"`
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
	if u == nil || u.CostUSD != nil || u.Tokens() <= 0 {
		return
	}
	cached := min(u.CachedInputTokens, u.InputTokens)
	input := float64(u.InputTokens-cached)*p.Input + float64(cached)*cmp.Or(p.Cached, p.Input)
	u.EstimatedUSD = new((input + float64(u.OutputTokens)*p.Output) / 1e6)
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
	s.Calls++
	if u == nil {
		s.WithoutTokens++
		s.WithoutCost++
		return
	}
	s.InputTokens += u.InputTokens
	s.CachedInputTokens += u.CachedInputTokens
	s.OutputTokens += u.OutputTokens
	if u.CostUSD != nil {
		s.CostUSD += *u.CostUSD
		return
	}
	s.WithoutCost++
	if u.EstimatedUSD != nil {
		s.Estimated++
		s.EstimatedUSD += *u.EstimatedUSD
	}
}
