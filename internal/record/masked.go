package record

import (
	"bufio"
	"fmt"
	"os"
	"strings"

	"github.com/synod/synod/internal/run"
	"github.com/synod/synod/internal/secret"
	"github.com/synod/synod/internal/store"
)

// maskedNotes name the patches of a call that do not apply as they are, and warn of a secret in the work.
func (t *Texts) maskedNotes(d run.Dispatch) []string {
	var notes []string
	for _, name := range []string{store.ChangesFile, store.PatchFile, store.LeftOutFile} {
		patch := t.Folder.Call(d.CallKey, name)
		if !isMasked(patch) {
			continue
		}
		note := fmt.Sprintf("%s has stars in place of secrets, which its first line names. "+
			"Put the values back before you apply it.", patch)
		if name == store.ChangesFile {
			note += " Files are committed with the real values, so look at the work before you push it."
		}
		notes = append(notes, note)
	}
	return notes
}

func isMasked(patch string) bool {
	file, err := os.Open(patch)
	if err != nil {
		return false
	}
	defer file.Close()
	start, _ := bufio.NewReader(file).Peek(len(secret.PatchWarning)) // a shorter file has no warning
	return strings.HasPrefix(string(start), secret.PatchWarning)
}
