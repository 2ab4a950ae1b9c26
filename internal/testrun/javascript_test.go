package testrun

import "github.com/synod/synod/internal/testkit"

const jsBad = "test/bad.test.js"

// nodeExamples are the same in both formats.
func nodeExamples(format string) []example {
	node := "node --test --test-reporter=" + format + " "
	bad := []blamed{
		{"sums #2", jsBad, ""}, {"costs that item's price", jsBad, ""}, {"labels", jsBad, ""}, {"discounts", jsBad, "discount"},
	}
	return []example{
		{command: node + "test/good.test.js", outcome: passed, passed: 1, skipped: 2},
		{command: node + "test/bad.test.js test/good.test.js", outcome: failed, passed: 2, skipped: 2, failures: bad},
		{command: node + "--experimental-test-coverage test/bad.test.js", outcome: failed, passed: 1, failures: bad},
		{command: node + "test/unloaded.test.js", outcome: inconclusive, cause: CauseImport, missing: "../tax"},
		{
			command: node + "test/good.test.js test/unexported.test.mjs",
			outcome: inconclusive, passed: 1, skipped: 2, cause: CauseImport, missing: "discount",
		},
		{command: node + "test/syntax.test.js", outcome: inconclusive, cause: CauseBuild},
		{command: node + "test/empty.test.js", outcome: inconclusive, cause: CauseNoTests},
		{command: node + "test/hook.test.js", outcome: inconclusive, cause: CauseSetup},
		{command: node + "test/slow.test.js", outcome: inconclusive, cause: CauseTimeout},
		{command: node + "test/good.test.js test/liar.test.js", outcome: passed, passed: 2, skipped: 2},
	}
}

var nodeProject = project{
	name: "node", programs: []string{"node"}, examples: append(nodeExamples("tap"), nodeExamples("spec")...),
}

// jestExamples are the same for jest and for vitest, which follows it.
func jestExamples(unloaded string, more ...example) []example {
	bad := []blamed{
		{"sums", jsBad, ""}, {"a cart > costs 1", jsBad, ""}, {"labels", jsBad, ""},
		{"discounts", jsBad, "discount"}, {"rebates", jsBad, "discount"},
	}
	return append([]example{
		{command: "npm test -- good liar", outcome: passed, passed: 2, skipped: 2},
		{command: "FORCE_COLOR=1 npm test -- bad", outcome: failed, passed: 1, failures: bad},
		{command: "NO_COLOR=1 npm test -- bad unloaded", outcome: failed, passed: 1, failures: bad, cause: CauseImport, missing: unloaded},
		{command: "npm test -- syntax", outcome: inconclusive, cause: CauseBuild},
		{command: "npm test -- empty", outcome: inconclusive, cause: CauseNoTests},
		{command: "npm test -- nothing", outcome: inconclusive, cause: CauseNoTests},
		{command: "npm test -- slow", outcome: inconclusive, cause: CauseTimeout},
	}, more...)
}

var jestProject = project{
	name: "jest", programs: []string{"npm"}, tools: []string{testkit.Jest}, examples: jestExamples("../tax"),
}

var vitestProject = project{
	name: "vitest", programs: []string{"npm"}, tools: []string{testkit.Vitest}, examples: jestExamples("../tax.js",
		example{command: "npm test -- hook", outcome: inconclusive, skipped: 1, cause: CauseSetup},
		example{command: "npm test -- stray", outcome: inconclusive, passed: 1, cause: CauseCrash},
	),
}
