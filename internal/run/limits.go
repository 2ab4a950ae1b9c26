package run

import "time"

// Temporal takes no payload over 2 MB, and ends a workflow at 50 MB or 51,200 events. These limits keep a run within
// that, and docs/limits.md states them. A total counts bytes of JSON, in which some characters take six.
const (
	// MaxPayload bounds any one thing that enters a history.
	MaxPayload = 1792 << 10
	// A workflow ends its run at these, while there is still room to close it.
	MaxHistoryBytes  = 40 << 20
	MaxHistoryEvents = 45_000

	// MaxSeats bounds the roster, and MaxName a seat as it is written or an id.
	MaxSeats = 32
	MaxName  = 1 << 10
	// MaxIDBytes bounds the ids of a run's checks and rules together.
	MaxIDBytes = 64 << 10

	// MaxFindings bounds one answer. The seats that analyse share MaxRunFindings.
	MaxFindings    = 1000
	MaxRunFindings = 4000
	// MaxCorrections bounds the findings that one vote can raise.
	MaxCorrections = 20
	// These bound the questions of one answer, and one question with its options.
	MaxQuestions    = 20
	MaxQuestionSize = 8 << 10
	// These bound a run's questions. Those that do not block get half, so that they cannot crowd the others out.
	MaxRunQuestions     = 200
	MaxRunQuestionBytes = 256 << 10

	// MaxSignalText bounds one text of the user's, and MaxSignal all of one signal.
	MaxSignalText = 64 << 10
	MaxSignal     = 512 << 10
	// MaxKeptBytes bounds each kind of text that a run keeps of the user's: answers, waivers, messages and so on.
	MaxKeptBytes = 256 << 10
	// ShortText is the size up to which an answer or a reason is always taken, so that a run can always go on.
	ShortText = 512
	// MaxQueued bounds the rounds of votes, or the amendments, that wait for their turn.
	MaxQueued = 10

	// MaxNumber bounds any count or amount, so that no sum of them overflows.
	MaxNumber = 1_000_000_000_000
	// MaxDuration keeps a timer's end within the dates that Temporal can store.
	MaxDuration = 1_000_000 * time.Hour

	// A run keeps its latest refusals of signals, and its first notes about its own troubles.
	MaxRefusals = 50
	MaxRemarks  = 100
)

// These keep one call within what a model can take.
const (
	// MaxInlineDiff is about 50,000 tokens. A larger diff gets at most MaxDiffParts further calls.
	MaxInlineDiff = 200 << 10
	MaxDiffParts  = 16
	// These bound the findings that one call votes on, and their words and quotes together.
	MaxVotesPerCall = 100
	MaxVoteBytes    = 200 << 10
)

// ValidAmount reports whether a number is from zero to MaxNumber. NaN is not.
func ValidAmount[T int | int64 | float64](n T) bool { return n >= 0 && n <= MaxNumber }

// ClampTime brings a time that a provider names within what JSON and a timer can hold.
func ClampTime(named, now time.Time) time.Time {
	switch {
	case named.IsZero():
		return named
	case named.Sub(now) > MaxDuration:
		return now.Add(MaxDuration).UTC()
	case now.Sub(named) > MaxDuration:
		return now.Add(-MaxDuration).UTC()
	default:
		return named.UTC()
	}
}
