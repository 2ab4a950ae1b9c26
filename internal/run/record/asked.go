package record

import "github.com/synod/synod/internal/analysis"

// Asking returns the question about a finding that a seat is answering now. Only the last can be that.
func (r *Record) Asking() (analysis.Asked, bool) {
	if len(r.Asked) == 0 {
		return analysis.Asked{}, false
	}
	last := r.Asked[len(r.Asked)-1]
	return last, last.Status == analysis.AskPending
}

// Idle reports whether the run has ended, and no seat is answering a question about it.
func (r *Record) Idle() bool {
	_, asking := r.Asking()
	return r.State.Closed() && !asking
}

// AskedAbout lists the questions about one finding, the oldest first.
func (r *Record) AskedAbout(finding string) []analysis.Asked {
	var about []analysis.Asked
	for _, asked := range r.Asked {
		if asked.Finding == finding {
			about = append(about, asked)
		}
	}
	return about
}
