package run

// Waiver is the user's decision that a criterion or a check need not be met.
type Waiver struct {
	// ID is a criterion's or a check's. Stage narrows a check's waiver to one stage.
	ID     string `json:"id"`
	Stage  string `json:"stage,omitempty"`
	Reason string `json:"reason"`
}

// Same reports whether two waivers are of one thing.
func (w Waiver) Same(other Waiver) bool { return w.ID == other.ID && w.Stage == other.Stage }

// Waived returns the waiver that covers a criterion or a check in a stage.
func Waived(waivers []Waiver, stage, id string) (Waiver, bool) {
	for _, w := range waivers {
		if w.ID == id && (w.Stage == "" || w.Stage == stage) {
			return w, true
		}
	}
	return Waiver{}, false
}
