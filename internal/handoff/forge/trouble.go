package forge

import (
	"errors"

	"github.com/synod/synod/internal/handoff/follow"
)

// TroubleOf is an Unavailable as a workflow keeps it. It is the zero value for any other error.
func TroubleOf(err error) follow.Trouble {
	unavailable, passes := errors.AsType[*Unavailable](err)
	if !passes {
		return follow.Trouble{}
	}
	trouble := follow.Trouble{Cause: follow.Failure, Detail: unavailable.Error(), Until: unavailable.Until}
	switch unavailable.Cause {
	case CauseLogin:
		trouble.Cause = follow.Login
	case CauseRateLimit:
		trouble.Cause = follow.RateLimit
	case CauseNetwork:
	}
	return trouble
}
