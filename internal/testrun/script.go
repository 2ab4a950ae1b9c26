package testrun

var (
	compilerError = anyOf(
		`^(?:vet: )?\S+\.go:\d+:\d+: `,
	)
	compilerMisses = anyOf(
		`\.go:\d+:\d+: undefined: (?:\w+\.)?(\w+)`,
		`\.go:\d+:\d+: \S*\.(\w+) undefined \(`,
		`\.go:\d+:\d+: unknown field (\w+) in struct literal`,
		`\.go:\d+:\d+: too many arguments in call to (?:\S+\.)?(\w+)`,
		`\.go:\d+:\d+: no required module provides package ([^\s;]+)`,
		`\.go:\d+:\d+: package (\S+) is not in std`,
	)
)

// scriptProblem recognises a failed command that did not get as far as testing anything.
func scriptProblem(lines []string) *problem {
	if anyMatch(lines, compilerError) {
		return new(buildProblem(missingInBuild(lines)))
	}
	return nil
}

func missingInBuild(lines []string) string { return capture(lines, compilerMisses) }

func missingInScript(lines []string) string { return capture(lines, goNoFile) }
