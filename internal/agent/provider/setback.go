package provider

import (
	"cmp"
	"net/http"
	"regexp"
	"time"

	"github.com/synod/synod/internal/run"
)

const (
	// longestOwnWait is how long a CLI may sleep before one retry. It covers a limit for each minute, with jitter.
	longestOwnWait = 90 * time.Second
	// longestThrottle is the longest wait that still counts as a rate limit, and not as an exhausted quota.
	longestThrottle = 15 * time.Minute
)

// Setback is a request that the API turned away.
type Setback struct {
	Code      run.ErrorCode `json:"code"`
	Message   string        `json:"message"`
	RetryAt   time.Time     `json:"retryAt,omitzero"`
	Throttled bool          `json:"throttled,omitempty"`
}

// After returns the transcript of a call that ended in a setback.
func (t Transcript) After(s Setback) Transcript {
	t.Code, t.Message, t.RetryAt, t.Throttled = s.Code, s.Message, s.RetryAt, s.Throttled
	return t
}

// sleeper is an adapter whose CLI waits out a setback by itself, however long that takes.
type sleeper interface {
	// sleeping reports the setback that the CLI is waiting out, if the end of its stderr tells of one.
	// written is when it last wrote there.
	sleeping(stderr string, written time.Time) (retry, bool)
}

// retry is a CLI's plan to try again.
type retry struct {
	cause apiRefusal
	at    time.Time
}

// Asleep reports a setback that a running CLI should not be left to wait out: one that its next try will not outlast,
// or a wait so long that the call would end as a stall or a timeout. The run can then do as --on-limit says.
func Asleep(adapter Adapter, stderr string, written, now time.Time) (Setback, bool) {
	cli, sleeps := adapter.(sleeper)
	if !sleeps {
		return Setback{}, false
	}
	planned, found := cli.sleeping(stderr, written)
	if !found || !now.Before(planned.at) {
		return Setback{}, false
	}
	sleep := planned.at.Sub(written)
	if sleep <= longestOwnWait && !planned.cause.exhausted() {
		return Setback{}, false
	}
	planned.cause.wait = cmp.Or(planned.cause.wait, sleep)
	return planned.cause.setback(written), true
}

// apiRefusal is what a CLI passes on of an API's error. Any part may be missing.
type apiRefusal struct {
	status        int
	message, body string
	// wait is how long the API asked to be left alone.
	wait time.Duration
}

// exhaustedWords are how the APIs tell an exhausted quota or credit from a rate limit, which has the same status.
// "You exceeded your current quota" is not among them, since Google says that of its limits for each minute too.
var exhaustedWords = regexp.MustCompile(`(?i)insufficient[ _](quota|credits?|balance|funds)|` +
	`credit balance is too low|credits are depleted|spend(ing)? (cap|limit)|usage[ _]?limit|` +
	`daily quota|PerDay|QUOTA_EXHAUSTED|limit: 0([^.\d]|\.\D|\.?$)`)

func (r apiRefusal) exhausted() bool {
	if r.status >= http.StatusInternalServerError {
		return false
	}
	return r.status == http.StatusPaymentRequired || exhaustedWords.MatchString(r.message+"\n"+r.body)
}

func (r apiRefusal) setback(now time.Time) Setback {
	s := Setback{Code: httpFailure(r.status), Message: r.message}
	switch {
	case r.exhausted():
		s.Code = run.CodeUsageLimit
		if r.wait <= longestOwnWait { // Google suggests some seconds even for a daily quota
			return s
		}
	case s.Code == run.CodeUsageLimit:
		s.Throttled = r.wait <= longestThrottle
	default:
		return s
	}
	if r.wait > 0 {
		s.RetryAt = now.Add(r.wait).UTC()
	}
	return s
}
