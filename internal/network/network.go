// Package network tells a failure of the network, which may pass by itself, from a refusal, which does not.
// git, gh and glab have no exit code for the difference, so it goes by what they print.
package network

import (
	"regexp"
	"strings"
)

func anyOf(patterns ...string) *regexp.Regexp {
	return regexp.MustCompile("(?i)" + strings.Join(patterns, "|"))
}

var outage = anyOf(
	`could not resolve (host|proxy)`, `no such host`, `failure in name resolution`, `server misbehaving`,
	`connection (refused|reset|timed out|closed by)`, `(failed to|couldn't|could not) connect to`, `error connecting to`,
	`network is (unreachable|down)`, `no route to host`, `operation timed out`, `i/o timeout`, `handshake timeout`,
	`empty reply from server`, `early EOF`, `": (unexpected )?EOF`, `remote end hung up`, `unexpected disconnect`,
	`TLS connection was non-properly terminated`, `SSL_ERROR_SYSCALL`, `rate limit`,
	`(HTTP|returned error:) (408|429|500|502|503|504)\b`,
)

// refusal outranks outage, since a server that refuses often hangs up too.
var refusal = anyOf(
	`\[(remote )?rejected\]`, `hook declined`, `permission denied`, `authentication failed`, `host key verification`,
	`(HTTP|returned error:) (401|404|413|422)\b`, `failed to sign`, `failed to write commit object`,
)

// Transient reports whether the same step may succeed later with nothing changed.
func Transient(err error) bool {
	message := err.Error()
	return outage.MatchString(message) && !refusal.MatchString(message)
}
