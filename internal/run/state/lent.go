package state

import "github.com/synod/synod/internal/run"

// LentCheckouts lists the working trees in which the run waits for the user's edits.
func (p *Progress) LentCheckouts() []string {
	var dirs []string
	for _, wait := range p.Waits {
		if (wait.For == run.ForEdits || wait.For == run.ForConflict) && wait.Dir != "" {
			dirs = append(dirs, wait.Dir)
		}
	}
	return dirs
}

// NoteLent tells the user of a run that ends meanwhile where their edits are.
func (p *Progress) NoteLent(dirs []string) {
	for _, dir := range dirs {
		p.AddNote("The run ended while you had its checkout %s. What you save there afterwards is in no commit, so copy "+
			"it elsewhere. synod leaves that folder alone for a week.", dir)
	}
}
