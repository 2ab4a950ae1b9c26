package provider

import (
	"net/http"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/synod/synod/internal/proc"
	"github.com/synod/synod/internal/run"
)

// geminiLongestBackoff bounds the wait before a retry for which the CLI names no time.
const geminiLongestBackoff = 40 * time.Second

var (
	geminiStatus = regexp.MustCompile(`"code\\*":\s*(\d{3})`)
	// Of a 404 the CLI passes on only the API's words.
	geminiNotFound = regexp.MustCompile(`is not found for API version|Requested entity was not found`)
	// Google may send these with the status 429, and the CLI may pass them on with no status at all.
	geminiOverloaded = regexp.MustCompile(`No capacity available|is overloaded|experiencing high demand`)
	geminiWait       = regexp.MustCompile(`(?:retry in|retry after|reset after) ((?:\d+(?:\.\d+)?(?:ms|h|m|s))+)`)

	// Each notice counts only as the last thing on stderr: any data from the API adds a line after it.
	geminiTimedRetry = regexp.MustCompile(`(?s)^\d+ failed: (.*)\. Retrying after (\d+)ms\.\.\.\n$`)
	geminiBackoff    = regexp.MustCompile(
		`^\d+ failed with status (\d+)\. Retrying with backoff\.\.\. (.*)\n(?:[ }].*\n)*$`,
	)
)

// geminiFailure goes by the API's status, which is in the closing event or, modulo 256, the exit code.
func geminiFailure(message string, exit proc.Exit) Setback {
	status := 0
	if match := geminiStatus.FindStringSubmatch(message); match != nil {
		status, _ = strconv.Atoi(match[1])
	} else if exit.Code > 400-256 {
		status = exit.Code + 256
	}
	switch {
	case status == http.StatusNotFound, geminiNotFound.MatchString(message):
		return Setback{Code: run.CodeUnknownModel, Message: message}
	case status == http.StatusUnauthorized, strings.Contains(message, "API key not valid"):
		return Setback{Code: run.CodeLogin, Message: message}
	default:
		return geminiRefusal(status, message).setback(time.Now())
	}
}

func geminiRefusal(status int, message string) apiRefusal {
	refusal := apiRefusal{status: status, message: message}
	if geminiOverloaded.MatchString(message) {
		refusal.status = http.StatusServiceUnavailable
	}
	if match := geminiWait.FindStringSubmatch(message); match != nil {
		refusal.wait, _ = time.ParseDuration(match[1]) // one too long for that is unknown
	}
	return refusal
}

func (gemini) sleeping(stderr string, written time.Time) (retry, bool) {
	const opening = "\nAttempt "
	stderr = "\n" + stderr
	start := strings.LastIndex(stderr, opening)
	if start < 0 {
		return retry{}, false
	}
	notice := stderr[start+len(opening):]
	if match := geminiTimedRetry.FindStringSubmatch(notice); match != nil {
		wait, _ := time.ParseDuration(match[2] + "ms")
		return retry{cause: geminiRefusal(http.StatusTooManyRequests, match[1]), at: written.Add(wait)}, true
	}
	if match := geminiBackoff.FindStringSubmatch(notice); match != nil {
		status, _ := strconv.Atoi(match[1])
		return retry{cause: geminiRefusal(status, match[2]), at: written.Add(geminiLongestBackoff)}, true
	}
	return retry{}, false
}
