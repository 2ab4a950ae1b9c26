package config

import "time"

// AutoReview paces and bounds the reviews that the post-commit hook starts.
type AutoReview struct {
	QuietPeriod  Duration `toml:"quiet_period"`
	DailyReviews Count    `toml:"daily_reviews"`
	DailyUSD     Dollars  `toml:"daily_usd"`
}

func defaultAutoReview() AutoReview {
	return AutoReview{QuietPeriod: Duration{2 * time.Minute}, DailyReviews: Count{20}, DailyUSD: Dollars{10}}
}

// Settings are those that only `synod install git` has flags for.
func (a *AutoReview) Settings() []Setting {
	return []Setting{
		{
			"quiet-period", "DURATION",
			"review a branch once it has had no commit for this long (default 2m)",
			from(a.QuietPeriod.UnmarshalText),
		},
		{
			"daily-reviews", "N",
			"the most automatic reviews of this repository in a day (default 20)",
			from(a.DailyReviews.UnmarshalText),
		},
		{
			"daily-usd", "DOLLARS",
			"start no more of them that day once they have cost this much (default 10)",
			from(a.DailyUSD.UnmarshalText),
		},
	}
}
