package main

import (
	"fmt"
	"net/http"
	"os"
	"strconv"
	"strings"
	"sync/atomic"

	"github.com/synod/synod/internal/provider"
)

// trouble reads the world's file of that name. It holds a trouble's name, and may add for how many of each vendor's requests that lasts.
func (m *model) trouble(vendor string) string {
	content, _ := os.ReadFile(m.path("trouble")) // without it there is none
	name, lasts, limited := strings.Cut(strings.TrimSpace(string(content)), " ")
	count, _ := m.troubled.LoadOrStore(string(content)+vendor, &atomic.Int64{})
	if limited && count.(*atomic.Int64).Add(1) > int64(must(strconv.Atoi(lasts))) {
		return ""
	}
	return name
}

// fail answers as the vendor's API does in that trouble, and reports whether it has.
func fail(w http.ResponseWriter, trouble, vendor string) bool {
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
	case trouble == "overload":
		status, detail = overloaded, `"type":"overloaded_error","message":"Overloaded"`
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
	if vendor == provider.Gemini {
		detail = fmt.Sprintf(`"code":%d,"message":%q,"details":[{"@type":"type.googleapis.com/google.rpc.QuotaFailure","violations":[{"quotaId":"RequestsPerDay"}]}]`,
			status, map[string]string{"model": "models/nonesuch is not found for API version v1beta"}[trouble]+".")
	}
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_, _ = fmt.Fprintf(w, `{"type":"error","error":{%s}}`, detail)
	return true
}
