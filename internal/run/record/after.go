package record

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/synod/synod/internal/run"
)

// WhyNotToBuildOn says why other work cannot start from the result of a run that has ended. It is empty if it can.
func (r *Record) WhyNotToBuildOn() string {
	switch {
	case r.State == run.Cancelled:
		return fmt.Sprintf("run %s was cancelled", r.ID)
	case !r.State.Settled():
		return fmt.Sprintf("run %s failed: %s", r.ID, r.Failure)
	case r.Gate != run.GatePassed:
		reasons := strings.TrimSuffix(strings.Join(r.GateReasons(), " "), ".")
		return fmt.Sprintf("run %s did not pass its gate: %s", r.ID, cmp.Or(reasons, "it has none"))
	case r.Commit == "":
		return fmt.Sprintf("run %s has no result", r.ID)
	default:
		return ""
	}
}
