package record

// ProvenIDs lists the findings that stand and are proven.
func (r *Record) ProvenIDs() []string {
	var ids []string
	for _, f := range r.Findings {
		if f.Proven() && f.Status.Stands() {
			ids = append(ids, f.ID)
		}
	}
	return ids
}

// ApplyCommand is the command that takes the tests and the fixes of those findings into the working tree.
func (r *Record) ApplyCommand(findings ...string) string {
	command := "synod apply " + r.ID
	for _, id := range findings {
		command += " --finding " + id
	}
	return command
}
