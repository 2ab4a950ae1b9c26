package testkit

import "github.com/synod/synod/internal/run"

// Finding is one as an agent words it.
type Finding struct {
	Title    string         `json:"title"`
	Detail   string         `json:"detail"`
	Severity run.Severity   `json:"severity"`
	Evidence []run.Citation `json:"evidence"`
	Repro    string         `json:"repro,omitempty"`
	Corrects string         `json:"corrects,omitempty"`
}

// InCalc quotes the tests' one source file.
func InCalc(quote string) []run.Citation {
	return []run.Citation{{Path: "calc.go", Line: 1, Quote: quote}}
}

// Stock is the findings that scripted agents raise in the tests' repository.
var Stock = map[string]Finding{
	"div": {
		Title: "Mean divides by zero", Detail: "An empty list makes Mean panic.",
		Severity: run.High, Evidence: InCalc("Sum(values) / len(values)"),
	},
	"div2": {
		Title: "Empty list panics in Mean", Detail: "Mean divides by zero then.",
		Severity: run.Critical, Evidence: InCalc("/ len(values)"),
	},
	"skip": {
		Title: "Sum skips the first value", Detail: "The loop starts at one.",
		Severity: run.Medium, Evidence: InCalc("for i := 1; i < len"),
	},
	"noise": {
		Title: "The total can overflow", Detail: "Huge numbers wrap around.",
		Severity: run.Low, Evidence: InCalc("total := 0"),
	},
	"gone": {
		Title: "A constant was removed", Detail: "Callers break.",
		Severity: run.Low, Evidence: InCalc("const retired"),
	},
	"fake": {
		Title: "SQL is injected", Detail: "Strings are joined.",
		Severity: run.Critical, Evidence: InCalc("db.Query(input)"),
	},
	"bare": {Title: "There are no tests", Detail: "Nothing covers this.", Severity: run.Low},
}
