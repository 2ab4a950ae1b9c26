package recorder

import (
	"os"

	"github.com/synod/synod/internal/store"
	"github.com/synod/synod/internal/text"
)

// encodingNotes say if a file of the run that the user may edit was saved in an encoding that has to be assumed.
func (t *Texts) encodingNotes() []string {
	var notes []string
	for _, name := range []string{store.PlanFile, store.ProposalFile} {
		data, _ := os.ReadFile(t.Folder.Path(name)) // most runs have neither
		decoded, _ := text.Decode(data)
		notes = append(notes, decoded.Notes(t.Folder.Path(name))...)
	}
	return notes
}
