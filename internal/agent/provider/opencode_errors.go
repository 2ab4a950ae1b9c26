package provider

import (
	"cmp"
	"net/http"
	"regexp"
	"strings"
	"time"

	"github.com/synod/synod/internal/run"
)

// opencodeRetryMark starts the line that opencode_plugin.js prints for each retry.
const opencodeRetryMark = "synod-retry "

var (
	opencodeUnknownModel = regexp.MustCompile(`Model not found: [^\s"\\)]+`)
	opencodeNoLogin      = regexp.MustCompile(`ProviderNoProvidersError`)
)

type opencodeError struct {
	Name string `json:"name"`
	Data struct {
		Message string `json:"message"`
		Status  int    `json:"statusCode"`
		// Retryable is set for a broken connection too, which has no status.
		Retryable bool   `json:"isRetryable"`
		Body      string `json:"responseBody"`
		Headers   struct {
			RetryAfter string `json:"retry-after"`
		} `json:"responseHeaders"`
	} `json:"data"`
}

func (e opencodeError) setback(now time.Time) Setback {
	message := cmp.Or(e.Data.Message, e.Name)
	switch {
	case e.Name == "ProviderAuthError":
		return Setback{Code: run.CodeLogin, Message: message}
	case e.Data.Status == http.StatusNotFound, unknownModel.MatchString(message):
		return Setback{Code: run.CodeUnknownModel, Message: message}
	}
	refusal := opencodeRefusal(e.Data.Status, message, e.Data.Body)
	if refusal.status == 0 && e.Data.Retryable {
		refusal.status = http.StatusServiceUnavailable
	}
	refusal.wait, _ = time.ParseDuration(e.Data.Headers.RetryAfter + "s") // a date, or none, leaves it unknown
	return refusal.setback(now)
}

// opencodeRefusal makes up for the status that an error in the midst of a stream lacks.
func opencodeRefusal(status int, message, body string) apiRefusal {
	if status == 0 && strings.Contains(strings.ToLower(message), "overloaded") {
		status = http.StatusServiceUnavailable
	}
	return apiRefusal{status: status, message: message, body: body}
}

type opencodeRetry struct {
	Status  int    `json:"status"`
	Message string `json:"message"`
	Body    string `json:"body"`
	// Next is the time of the next try, in milliseconds since 1970.
	Next int64 `json:"next"`
}

func (opencode) sleeping(stderr string, _ time.Time) (retry, bool) {
	start := strings.LastIndex("\n"+stderr, "\n"+opencodeRetryMark)
	if start < 0 {
		return retry{}, false
	}
	line, _, _ := strings.Cut(stderr[start+len(opencodeRetryMark):], "\n")
	notice, whole := decodeEvent[opencodeRetry]([]byte(line))
	cause := opencodeRefusal(cmp.Or(notice.Status, http.StatusServiceUnavailable), notice.Message, notice.Body)
	return retry{cause: cause, at: time.UnixMilli(notice.Next)}, whole
}
