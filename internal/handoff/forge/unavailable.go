package forge

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/textproto"
	"os/exec"
	"regexp"
	"strconv"
	"time"

	"github.com/synod/synod/internal/network"
)

// Cause is why a forge cannot be used for now.
type Cause string

// The causes. A forge that fails with a status from 500 up counts as one that cannot be reached.
const (
	CauseLogin     Cause = "login"
	CauseRateLimit Cause = "rate_limit"
	CauseNetwork   Cause = "network"
)

// Unavailable is a failure that passes with time or a new login. A write that fails with it may still have been done.
type Unavailable struct {
	Cause Cause
	// Until is when a rate limit ends. It is zero for the other causes.
	Until         time.Time
	Host, Program string
	// Detail is what the CLI has said.
	Detail string
}

func (u *Unavailable) Error() string {
	switch u.Cause {
	case CauseLogin:
		return fmt.Sprintf("%s's login to %s is missing or has expired (run `%[1]s auth login`)", u.Program, u.Host)
	case CauseRateLimit:
		until := u.Until.UTC().Format("15:04 MST")
		return fmt.Sprintf("the rate limit of %s is reached (wait until %s)", u.Host, until)
	default:
		return fmt.Sprintf("%s does not answer: %s (check the network, or try again later)", u.Host, u.Detail)
	}
}

const (
	// exitNoLogin is gh's exit status when it has no token.
	exitNoLogin = 4
	// The wait for a rate limit is kept within these, whatever the forge's clock says.
	shortestLimit, longestLimit = time.Minute, time.Hour
)

var (
	rateLimited = regexp.MustCompile(`(?i)rate limit|abuse detection`)
	loginLapsed = regexp.MustCompile(`(?i)invalid_grant|invalid_token|token (is|has) expired`)
)

// explain turns a failure that will pass into an Unavailable.
func (c cli) explain(ctx context.Context, failed *requestError) error {
	cause := causeOf(failed)
	if cause == "" {
		return failed
	}
	unavailable := &Unavailable{Cause: cause, Host: c.host, Program: c.name, Detail: failed.said}
	if cause == CauseRateLimit {
		unavailable.Until = c.endOfLimit(ctx)
	}
	return unavailable
}

func causeOf(failed *requestError) Cause {
	exit, hasExited := errors.AsType[*exec.ExitError](failed.exit)
	noStatus := failed.status == 0
	switch {
	case failed.status == http.StatusUnauthorized,
		hasExited && exit.ExitCode() == exitNoLogin,
		noStatus && loginLapsed.MatchString(failed.said):
		return CauseLogin
	case failed.status == http.StatusTooManyRequests,
		(noStatus || failed.status == http.StatusForbidden) && rateLimited.MatchString(failed.said):
		return CauseRateLimit
	case failed.status >= http.StatusInternalServerError, noStatus && network.Transient(failed):
		return CauseNetwork
	default:
		return ""
	}
}

// endOfLimit makes one more request for its headers, which the CLIs cannot print apart from the pages of a list.
func (c cli) endOfLimit(ctx context.Context) time.Time {
	var out bytes.Buffer
	_ = c.request(ctx, nil, &out, "--include", "user") // it is expected to be refused
	response := textproto.NewReader(bufio.NewReader(&out))
	_, _ = response.ReadLine()             // the status line
	header, _ := response.ReadMIMEHeader() // without headers the wait is the shortest
	now := time.Now()
	return now.Add(min(max(waitIn(header, now), shortestLimit), longestLimit))
}

func waitIn(header textproto.MIMEHeader, now time.Time) time.Duration {
	seconds, err := strconv.Atoi(header.Get("Retry-After"))
	if err == nil {
		return time.Duration(seconds) * time.Second
	}
	for _, prefix := range []string{"X-Ratelimit-", "Ratelimit-"} {
		reset, err := strconv.ParseInt(header.Get(prefix+"Reset"), 10, 64)
		if err == nil && header.Get(prefix+"Remaining") == "0" {
			return time.Unix(reset, 0).Sub(now)
		}
	}
	return 0
}

func isUnavailable(err error) bool {
	_, unavailable := errors.AsType[*Unavailable](err)
	return unavailable
}
