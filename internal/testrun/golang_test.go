package testrun

var (
	goSum      = []blamed{{"TestSum", "bad/bad_test.go", ""}}
	goFailures = []blamed{
		goSum[0],
		{"TestTable/no_item", "bad/bad_test.go", ""},
		{"TestData", "bad/bad_test.go", "testdata/prices.csv"},
		{"Example", "bad/bad_test.go", ""},
	}
)

func goPanicIn(test string) []blamed { return []blamed{{test, "panics/panics_test.go", ""}} }

var goProject = project{name: "go", programs: []string{"go"}, examples: []example{
	{command: "go test ./good ./empty", outcome: passed, passed: 1},
	{command: "go test -cover ./good ./empty", outcome: passed, passed: 1},
	{command: "go test ./good", outcome: passed, passed: 1},
	{command: "go test -v ./good", outcome: passed, passed: 1, skipped: 1},
	{command: "go test -json ./good ./empty", outcome: passed, passed: 1, skipped: 1},
	{command: "go test ./bad", outcome: failed, failures: goFailures},
	{command: "cd bad && go test", outcome: failed, failures: goFailures},
	{command: "go test -v ./bad", outcome: failed, passed: 2, failures: goFailures},
	{command: "go test -json ./bad ./good", outcome: failed, passed: 3, skipped: 1, failures: goFailures},
	{command: "go test -c -o bad.test ./bad && ./bad.test -test.run Table", outcome: failed, failures: goFailures[1:2]},

	{command: "go test ./panics -run Here", outcome: failed, failures: goPanicIn("TestHere")},
	{command: "go test ./panics -run Elsewhere", outcome: failed, failures: goPanicIn("TestElsewhere")},
	{command: "go test -json ./panics -run Elsewhere", outcome: failed, failures: goPanicIn("TestElsewhere")},
	{command: "go test ./panics -run Recursion", outcome: failed, failures: goPanicIn("TestRecursion")},
	{command: "go test -v ./panics -run Exit", outcome: inconclusive, cause: CauseCrash},
	{command: "go test ./panics -run Hangs -timeout 50ms", outcome: inconclusive, cause: CauseTimeout},
	{command: "go test -json ./panics -run Hangs -timeout 50ms", outcome: inconclusive, cause: CauseTimeout},
	{command: "go test ./early", outcome: inconclusive, cause: CauseCrash},
	{command: "go test -v ./inmain", outcome: inconclusive, cause: CauseCrash},

	{command: "go test ./unbuilt ./good", outcome: inconclusive, passed: 1, cause: CauseBuild, missing: "Discount"},
	{command: "go test -json ./unbuilt", outcome: inconclusive, cause: CauseBuild, missing: "Discount"},
	{command: "go test ./unbuilt ./bad -run Sum", outcome: failed, failures: goSum, cause: CauseBuild, missing: "Discount"},
	{command: "go test ./unloaded", outcome: inconclusive, cause: CauseBuild, missing: "example.com/shop/tax"},
	{command: "go test -json ./unloaded", outcome: inconclusive, cause: CauseBuild, missing: "example.com/shop/tax"},
	{command: "go test ./vetted", outcome: inconclusive, cause: CauseBuild},
	{command: "go vet ./unbuilt && go test ./unbuilt", runner: noRunner, outcome: inconclusive, cause: CauseBuild, missing: "Discount"},
	{command: "go test ./good && go vet ./vetted", outcome: inconclusive, passed: 1, cause: CauseBuild},

	{command: "go test ./empty", outcome: inconclusive, cause: CauseNoTests},
	{command: "go test -cover ./good -run Nothing", outcome: inconclusive, cause: CauseNoTests},
	{command: "go test -json ./good -run Nothing", outcome: inconclusive, cause: CauseNoTests},
	{command: "go test -v ./good -run Later", outcome: inconclusive, skipped: 1, cause: CauseNoTests},
	{command: "go test ./good && false", outcome: inconclusive, passed: 1, cause: CauseExitCode},
	{command: "go test ./bad -run Sum | cat", outcome: inconclusive, cause: CauseExitCode},

	{command: "go test -v ./liar -run Passes", outcome: passed, passed: 1},
	{command: "go test -json ./liar -run Passes", outcome: passed, passed: 1},
	{command: "go test -v ./liar -run Fails", outcome: failed, failures: []blamed{{"TestFails", "liar/liar_test.go", ""}}},
	{command: "go test ./liar -run Quotes", outcome: failed, failures: []blamed{{"TestQuotesATimeout", "liar/liar_test.go", ""}}},
}}
