package daemonctl

import (
	"context"
	"errors"
	"strings"

	"go.temporal.io/api/serviceerror"
	"google.golang.org/grpc/codes"

	"github.com/synod/synod/internal/text"
)

// Cause says in plain words why a request to Temporal has failed.
func Cause(err error) string {
	const longest = 300
	code, message := codes.Unknown, err.Error()
	if service, ok := errors.AsType[serviceerror.ServiceError](err); ok {
		code, message = service.Status().Code(), service.Status().Message()
	}
	switch {
	case code == codes.DeadlineExceeded, errors.Is(err, context.DeadlineExceeded):
		return "the server did not answer in time"
	case code == codes.ResourceExhausted && strings.Contains(message, "larger than max"):
		return "the request is larger than the server takes"
	case code == codes.PermissionDenied, code == codes.Unauthenticated:
		return "the server does not accept these credentials"
	case code == codes.Unavailable:
		return "there is no connection to the server (" + lastClause(message) + ")"
	default:
		return text.Clip(text.Line(message), longest)
	}
}

// lastClause is the system's own reason, which gRPC puts behind a row of its layers' names.
func lastClause(message string) string {
	clauses := strings.Split(message, ": ")
	return strings.Trim(clauses[len(clauses)-1], `"`)
}
