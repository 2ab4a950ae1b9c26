package main

import (
	"fmt"
	"net/http"
	"os"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"time"

	"github.com/synod/synod/internal/agent/provider"
)

// trouble reads the world's file of that name, or first trouble.VENDOR. It holds a trouble's name,
// and may add for how many of each vendor's requests that lasts.
func (m *model) trouble(vendor string) string {
	content, err := os.ReadFile(m.path("trouble." + vendor))
	if err != nil {
		content, _ = os.ReadFile(m.path("trouble")) // without it there is none
	}
	name, lasts, limited := strings.Cut(strings.TrimSpace(string(content)), " ")
	count, _ := m.troubled.LoadOrStore(string(content)+vendor, &atomic.Int64{})
	if limited && count.(*atomic.Int64).Add(1) > int64(must(strconv.Atoi(lasts))) {
		return ""
	}
	return name
}

// think streams, for half a minute, events of which gemini and opencode print nothing.
func think(w http.ResponseWriter, vendor string) {
	event := `{"type":"ping"}`
	if vendor == provider.Gemini {
		event = `{"candidates":[{"content":{"role":"model","parts":[{"text":"Hm. ","thought":true}]}}]}`
	}
	send(w, slices.Repeat([]string{event}, int(30*time.Second/slowPause)), true)
}

// fail answers as the vendor's API does in that trouble, and reports whether it has.
func fail(w http.ResponseWriter, trouble, vendor string) bool {
	if vendor == provider.Gemini {
		return failAsGoogle(w, trouble)
	}
	const (
		reset      = "4102444800" // the year 2100
		overloaded = 529
	)
	status, detail := 0, ""
	switch {
	case trouble == "login":
		status, detail = http.StatusUnauthorized, `"type":"authentication_error","message":"bad key"`
	case trouble == "limit":
		status, detail = http.StatusTooManyRequests, `"type":"usage_limit_reached","message":"limit","resets_at":`+reset
		w.Header().Set("Anthropic-Ratelimit-Unified-Status", "rejected")
		w.Header().Set("Anthropic-Ratelimit-Unified-Reset", reset)
		w.Header().Set("Anthropic-Ratelimit-Unified-Representative-Claim", "five_hour")
	case trouble == "throttle":
		status, detail = http.StatusTooManyRequests, `"type":"rate_limit_error","message":"Slow down."`
		w.Header().Set("Retry-After", "1")
	case trouble == "sleep":
		status, detail = http.StatusTooManyRequests, `"type":"rate_limit_error","message":"Slow down."`
		w.Header().Set("Retry-After", "200")
	case trouble == "quota":
		status, detail = http.StatusTooManyRequests, `"type":"rate_limit_error","message":"Come back later."`
		w.Header().Set("Retry-After", "7200")
	case trouble == "overload":
		status, detail = overloaded, `"type":"overloaded_error","message":"Overloaded"`
		if vendor == provider.OpenCode {
			w.Header().Set("Retry-After-Ms", "10") // or its own retries would take a minute
		}
	case trouble == "credit" && vendor == provider.Codex:
		status, detail = http.StatusTooManyRequests, `"type":"usage_limit_reached","message":"limit"`
		w.Header().Set("X-Codex-Rate-Limit-Reached-Type", "workspace_owner_credits_depleted")
	case trouble == "credit":
		status, detail = http.StatusBadRequest, `"type":"invalid_request_error","message":"Your credit balance is too low to access the Anthropic API."`
	case trouble == "model" && vendor == provider.Codex:
		status, detail = http.StatusBadRequest, `"type":"invalid_request_error","code":"model_not_found","message":"The model does not exist"`
	case trouble == "model":
		status, detail = http.StatusNotFound, `"type":"not_found_error","message":"model: nonesuch"`
	default:
		return false
	}
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_, _ = fmt.Fprintf(w, `{"type":"error","error":{%s}}`, detail)
	return true
}

// failAsGoogle is fail for Google's API, which says in an error's details what kind of limit was met.
func failAsGoogle(w http.ResponseWriter, trouble string) bool {
	const (
		kind    = `{"@type":"type.googleapis.com/google.rpc.`
		daily   = kind + `QuotaFailure","violations":[{"quotaId":"RequestsPerDay"}]}`
		used    = kind + `ErrorInfo","domain":"cloudcode-pa.googleapis.com","reason":"QUOTA_EXHAUSTED"}`
		tooMany = http.StatusTooManyRequests
	)
	retryIn := func(delay string) string { return kind + `RetryInfo","retryDelay":"` + delay + `"}` }
	refusal, known := map[string]struct {
		status           int
		message, details string
	}{
		"login":    {http.StatusUnauthorized, "Bad key.", ""},
		"model":    {http.StatusNotFound, "models/nonesuch is not found for API version v1beta.", ""},
		"overload": {http.StatusServiceUnavailable, "The model is overloaded.", ""},
		"limit":    {tooMany, "You exceeded your current quota.", daily},
		"sleep":    {tooMany, "Please retry in 200s.", retryIn("200s")},
		"quota":    {tooMany, "You have exhausted your capacity. It will reset after 2h0m0s.", used + "," + retryIn("7200s")},
		"credit":   {tooMany, "Your prepayment credits are depleted.", ""},
	}[trouble]
	if !known {
		return false
	}
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(refusal.status)
	const body = `{"error":{"code":%d,"message":%q,"details":[%s]}}`
	_, _ = fmt.Fprintf(w, body, refusal.status, refusal.message, refusal.details)
	return true
}
