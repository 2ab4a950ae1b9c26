package provider

import (
	"net/http"
	"regexp"
	"slices"
	"strconv"
	"time"

	"github.com/synod/synod/internal/agent/acp"
	"github.com/synod/synod/internal/proc"
	"github.com/synod/synod/internal/run"
)

const lastHTTPStatus = 599

// The protocol classifies only a missing login. For the rest, an agent passes on the status or the words of its API.
var (
	acpStatus = regexp.MustCompile(`(?i)(?:HTTP|status(?: code)?:?|"code":|error:|\() ?([45]\d\d)\b`)
	// acpNoCredit is how Goose says what exhaustedWords has for the APIs.
	acpNoCredit = regexp.MustCompile(`(?i)credits_exhausted`)
	// acpWords imply a status that the agent has left out. The first match counts.
	acpWords = []struct {
		status int
		words  *regexp.Regexp
	}{
		{http.StatusTooManyRequests, regexp.MustCompile(`(?i)rate.?limit|too many requests|quota`)},
		{http.StatusUnauthorized, regexp.MustCompile(`(?i)authenticat|unauthorized|not logged in`)},
		{http.StatusUnauthorized, regexp.MustCompile(`(?i)(invalid|incorrect|missing) (x-)?api.key|key is missing`)},
		{http.StatusServiceUnavailable, regexp.MustCompile(`(?i)overloaded|server error|unavailable|fetch failed`)},
		{http.StatusServiceUnavailable, regexp.MustCompile(`(?i)cannot connect|(connection|network) error`)},
	}
	// acpBadKey comes from Google with the status 400.
	acpBadKey = regexp.MustCompile(`API key not valid`)

	signalledEndings = []proc.Ending{proc.TimedOut, proc.Stalled, proc.Stopped}
)

// afterACP returns the transcript of a call in which the agent failed.
func (t Transcript) afterACP(failure acp.Failure, exit proc.Exit) Transcript {
	setback := acpSetback(failure)
	// An agent that gets the supervisor's signal before the bridge does may report it as an error.
	if setback.Code == run.CodeFailed && slices.Contains(signalledEndings, exit.Ending) {
		t.Final = false
		return t
	}
	return t.After(setback)
}

func acpSetback(failure acp.Failure) Setback {
	message, status := failure.Message, acpHTTPStatus(failure)
	noModel := status == http.StatusNotFound || unknownModel.MatchString(message)
	switch {
	case failure.Code != "":
		return Setback{Code: failure.Code, Message: message}
	case acpBadKey.MatchString(message):
		return Setback{Code: run.CodeLogin, Message: message}
	case acpNoCredit.MatchString(message):
		return Setback{Code: run.CodeUsageLimit, Message: message}
	case noModel && status < http.StatusInternalServerError:
		return Setback{Code: run.CodeUnknownModel, Message: message}
	default:
		return apiRefusal{status: status, message: message}.setback(time.Now())
	}
}

// acpHTTPStatus is 0 if the failure implies none.
func acpHTTPStatus(failure acp.Failure) int {
	if failure.Status >= http.StatusBadRequest && failure.Status <= lastHTTPStatus {
		return failure.Status
	}
	match := acpStatus.FindStringSubmatch(failure.Message)
	if match != nil {
		status, _ := strconv.Atoi(match[1]) // the pattern admits nothing else
		return status
	}
	for _, known := range acpWords {
		if known.words.MatchString(failure.Message) {
			return known.status
		}
	}
	return 0
}
