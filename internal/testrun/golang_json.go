package testrun

import (
	"encoding/json"
	"regexp"
	"strings"
)

var goEvent = regexp.MustCompile(`^\{"(?:Time|Action|ImportPath)":.*"(?:Package|Action)":"`)

// goTestEvent is a line of `go test -json`.
type goTestEvent struct {
	Action, Package, Test, Output, FailedBuild string
}

// readGoJSON reads all events that follow, since those of several packages are interleaved.
func readGoJSON(lines []string) (report, int) {
	var all report
	var compiler []string
	packages := map[string]*goPackage{}
	length := 0
	for i, line := range lines {
		var event goTestEvent
		if !goEvent.MatchString(line) || json.Unmarshal([]byte(line), &event) != nil {
			if len(packages) == 0 {
				break
			}
			continue
		}
		length = i + 1
		event.Output = strings.TrimRight(event.Output, "\r\n")
		if event.Package == "" {
			compiler = append(compiler, event.Output)
			continue
		}
		if packages[event.Package] == nil {
			packages[event.Package] = &goPackage{verbose: true}
		}
		p := packages[event.Package]
		p.takeEvent(event)
		if event.Test == "" && event.verdict() != "" {
			all.add(p.report(event.Package, event.ending()))
			delete(packages, event.Package)
		}
	}
	if len(packages) > 0 {
		all.note(crashProblem())
	}
	if all.problem != nil && all.problem.cause == CauseBuild {
		all.problem.missing = missingInBuild(compiler)
	}
	return all, length
}

func (e goTestEvent) verdict() string {
	switch verdict := strings.ToUpper(e.Action); verdict {
	case goPass, goFail, goSkip:
		return verdict
	default:
		return ""
	}
}

func (e goTestEvent) ending() goEnding {
	switch {
	case e.FailedBuild != "":
		return goNotBuilt
	case e.verdict() == goFail:
		return goFailed
	default:
		return goListed
	}
}

func (p *goPackage) takeEvent(event goTestEvent) {
	test := p.latest[event.Test]
	switch {
	case event.Action == "run":
		p.start(event.Test)
	case event.Action == "output":
		p.output = append(p.output, event.Output)
		if test != nil {
			test.output = append(test.output, event.Output)
		}
	case test != nil && event.verdict() != "":
		test.verdict = event.verdict()
	}
}
