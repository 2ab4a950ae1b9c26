package recorder

import (
	"bufio"
	"fmt"
	"os"
	"strings"

	"github.com/synod/synod/internal/run/record"
	"github.com/synod/synod/internal/secret"
	"github.com/synod/synod/internal/store"
)

// maskedNotes warn of a secret in a call's work, and name the patches that do not apply as they are.
func (t *Texts) maskedNotes(d record.Dispatch) []string {
	var notes []string
	if isMasked(t.Folder.Call(d.CallKey, store.ChangesFile)) { // which is cheaper to read than the write report
		for _, leak := range t.writeReport(d.CallKey).Leaks {
			notes = append(notes, fmt.Sprintf("The executor wrote the secret %s into %s, where it was committed. "+
				"Do not push the work unless you mean to publish that.", leak.Secret, leak.Path))
		}
	}
	for _, name := range []string{store.PatchFile, store.LeftOutFile} {
		patch := t.Folder.Call(d.CallKey, name)
		if isMasked(patch) {
			notes = append(notes, fmt.Sprintf("%s has stars in place of secrets, which its first line names. "+
				"Put the values back before you apply it.", patch))
		}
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
