package proc

import (
	"path/filepath"

	"github.com/synod/synod/internal/run"
)

// OwnLinterCache returns the variable that gives a checkout its own cache of golangci-lint. That keeps each result
// with the absolute path at which it was first found, so with one cache a check would report the user's files, and the
// user's own runs would report synod's.
func (e Environment) OwnLinterCache(checkout string) []string {
	shared := e.inCache("golangci-lint")
	if !filepath.IsAbs(shared) {
		return nil
	}
	return []string{"GOLANGCI_LINT_CACHE=" + filepath.Join(shared, "synod-"+run.ShortDigest(checkout))}
}
