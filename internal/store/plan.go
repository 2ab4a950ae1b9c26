package store

import (
	"errors"
	"fmt"
	"os"

	"github.com/synod/synod/internal/build"
	"github.com/synod/synod/internal/build/plan"
	"github.com/synod/synod/internal/run"
	"github.com/synod/synod/internal/text"
)

// Plan reads the plan's file as the user has left it, and gives the digest of its text.
func (f Folder) Plan() (build.Plan, string, error) {
	data, err := os.ReadFile(f.Path(PlanFile))
	if err != nil {
		return build.Plan{}, "", err
	}
	decoded, isText := text.Decode(data)
	if !isText {
		return build.Plan{}, "", errors.New("the plan is not text; save it as UTF-8")
	}
	parsed, err := plan.Parse(decoded.Text)
	if err != nil {
		err = fmt.Errorf("the plan is not valid: %w", err)
	}
	return parsed, run.Digest([]byte(decoded.Text)), err
}

// Option is the option that was approved. With no approval it has no stages.
func (f Folder) Option(approval *build.Approval) (build.Option, error) {
	if approval == nil {
		return build.Option{}, nil
	}
	approved, err := GetJSON[build.Plan](f, approval.Plan)
	if err != nil {
		return build.Option{}, err
	}
	return plan.Choose(approved, approval.Option)
}
