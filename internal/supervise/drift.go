package supervise

import (
	"github.com/synod/synod/internal/run"
)

// DriftCriterion is all that a drift audit judges. Its text says the whole task, so a provider that knows only of
// ordinary audits gives an answer that means the same.
var DriftCriterion = run.Rule{
	ID: "on-course",
	Text: "The work so far heads for the user's objective: it has not turned to another goal, narrowed the objective, " +
		"or taken a way that the user has ruled out. The work is not finished, so what is only missing, stubbed or " +
		"still failing does not count against this.",
}

// Course is what a drift audit came to.
type Course string

// The courses. An audit that gave no usable verdict is unsettled, which says nothing for the work or against it.
const (
	OnCourse  Course = "on-course"
	Drifted   Course = "drifted"
	Unsettled Course = "unsettled"
)

// Courses lists them all.
var Courses = []Course{OnCourse, Drifted, Unsettled}

// RepeatedDrift is the number of drift audits in a row that must find drift before the user is asked.
const RepeatedDrift = 2

// DriftAudit is one look at unfinished work.
type DriftAudit struct {
	Call     run.CallKey `json:"call"`
	Turn     int         `json:"turn"`
	Commit   string      `json:"commit"`
	Contract string      `json:"contract"`
	Course   Course      `json:"course"`
	// Reason says why it is unsettled.
	Reason string `json:"reason,omitempty"`
	// Findings are the drift. Each has a quote of the code that was found.
	Findings run.List[run.Statement] `json:"findings"`
}

// Titles names the drift.
func (a DriftAudit) Titles() []string {
	titles := make([]string, len(a.Findings))
	for i, finding := range a.Findings {
		titles[i] = finding.Title
	}
	return titles
}

// StandingDrift lists the audits that have found drift since the work was last seen on course, or the contract was
// amended.
func (j Journal) StandingDrift(contract string) (standing []DriftAudit) {
	for _, audit := range j.Drift {
		switch {
		case audit.Contract != contract, audit.Course == OnCourse:
			standing = nil
		case audit.Course == Drifted:
			standing = append(standing, audit)
		}
	}
	return standing
}

// DriftState is what a run keeps of its drift audits.
type DriftState struct {
	// Turn is the one after which the last was made, and Tree the files on which one last gave a verdict.
	Turn int    `json:"turn,omitempty"`
	Tree string `json:"tree,omitempty"`
	// InARow counts those that have found drift since the work was on course, or the user last had a say in it.
	InARow int `json:"inARow,omitempty"`
}

// DriftInput tells an audit that it is of unfinished work, and what that is to be held against.
type DriftInput struct {
	// Original is the objective with which the run began, if the user has amended it since.
	Original string `json:"original,omitempty"`
	// Criteria are those that the finished work will have to meet.
	Criteria run.List[run.Rule] `json:"criteria"`
	// Earlier is the drift that the last audit found.
	Earlier []run.Item `json:"earlier,omitempty"`
}
