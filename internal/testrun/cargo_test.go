package testrun

var cargoProject = project{name: "cargo", programs: []string{"cargo"}, optional: true, examples: []example{
	{command: "cargo test --lib", outcome: passed, passed: 1, skipped: 1},
	{command: "cargo test --lib --test bad", outcome: failed, passed: 2, skipped: 1, failures: []blamed{
		{"cart::sums", "tests/bad.rs", ""}, {"refuses", "tests/bad.rs", ""}, {"reads", "tests/bad.rs", ""},
	}},
	{
		command: "cargo test -q --color always --test bad sums -- --nocapture",
		outcome: failed, failures: []blamed{{"cart::sums", "tests/bad.rs", ""}},
	},
	{
		command: "cargo test --doc", outcome: failed, cause: CauseBuild, missing: "discount",
		failures: []blamed{{"src/lib.rs - total (line 1)", "src/lib.rs", ""}},
	},
	{command: "cargo test --test exit recurses", outcome: failed, failures: []blamed{{"recurses", "tests/exit.rs", ""}}},
	{command: "cargo test --test exit exits", outcome: inconclusive, cause: CauseCrash},
	{command: "cargo test --test unbuilt", runner: noRunner, outcome: inconclusive, cause: CauseBuild, missing: "discount"},
	{command: "cargo test --lib nothing", outcome: inconclusive, cause: CauseNoTests},
	{command: "cargo test --test new", runner: noRunner, outcome: inconclusive, cause: CauseNoTests, missing: "new"},
}}
