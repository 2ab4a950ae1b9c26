package recorder

import (
	"errors"
	"io/fs"
	"os"
	"strings"

	"github.com/synod/synod/internal/run"
	"github.com/synod/synod/internal/store"
)

// RetireHandoff clears away a supervised run's handoff that pushed nothing, since the work is about to change.
// The user may have edited its draft, so that is kept under another name.
func RetireHandoff(folder store.Folder) error {
	if err := store.Remove(stateFile(folder, run.PartHandoff)); err != nil {
		return err
	}
	path := folder.Path(store.ProposalFile)
	draft, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	if err != nil {
		return err
	}
	return os.Rename(path, strings.TrimSuffix(path, ".md")+"."+run.ShortDigest(string(draft))+".md")
}
