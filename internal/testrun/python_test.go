package testrun

import "github.com/synod/synod/internal/testkit"

const pythonBad, pythonNeeds = "tests/test_bad.py", "tests/test_needs.py"

var (
	pytestBad = []blamed{
		{"test_sum", pythonBad, ""},
		{"TestCart::test_one[a - b.c]", pythonBad, ""},
		{"Older::test_sizes", pythonBad, ""},
		{"test_inside", pythonBad, ""},
		{"test_nothing_found", pythonBad, ""},
	}
	pytestNeeds = []blamed{
		{"test_attribute", pythonNeeds, "discount"},
		{"test_import", pythonNeeds, "rebate"},
		{"test_keyword", pythonNeeds, "tax"},
		{"test_argument", pythonNeeds, "total"},
		{"test_name", pythonNeeds, "voucher"},
		{"test_module", pythonNeeds, "spreadsheet"},
		{"test_file", pythonNeeds, "prices.csv"},
		{"test_patch", pythonNeeds, "clock"},
	}
	unittestBad = []blamed{
		{"test_sum", pythonBad, ""},
		{"test_sizes", pythonBad, ""}, // two of its subtests fail
		{"test_inside", pythonBad, ""},
		{"test_attribute", pythonBad, "discount"},
	}
)

var pytestProject = project{name: "pytest", tools: []string{testkit.Pytest}, examples: []example{
	{command: "pytest tests/test_good.py", outcome: passed, passed: 1, skipped: 2},
	{command: "pytest -qq tests/test_good.py", outcome: passed, passed: 1, skipped: 2},
	{command: "pytest -q tests/test_good.py && pytest -v tests/test_good.py", outcome: passed, passed: 2, skipped: 4},
	{command: "pytest tests/test_bad.py", outcome: failed, passed: 1, failures: pytestBad},
	{command: "pytest -v --color=yes --tb=short tests/test_bad.py", outcome: failed, passed: 1, failures: pytestBad},
	{command: "pytest -qq tests/test_bad.py -k 'fine or sum'", outcome: failed, passed: 1, failures: pytestBad[:1]},
	{command: "pytest -q -rN tests/test_bad.py -k sum", outcome: failed, failures: pytestBad[:1]},
	{command: "pytest -q --tb=no tests/test_bad.py -k sum", outcome: failed, failures: pytestBad[:1]},
	{command: "cd sub && pytest -q", outcome: failed, failures: []blamed{{"test_here", "sub/test_here.py", ""}}},
	{command: "pytest -q --tb=short tests/test_needs.py", outcome: failed, failures: pytestNeeds},
	{command: "pytest -q tests/test_needs.py -k 'not patch'", outcome: failed, failures: pytestNeeds[:7]},
	{command: "pytest -q --tb=native tests/test_needs.py -k attribute", outcome: failed, failures: pytestNeeds[:1]},
	{command: "pytest -q --tb=no tests/test_needs.py -k attribute", outcome: inconclusive, cause: CauseUnexplained},

	{command: "pytest -q tests/test_fixture.py", outcome: inconclusive, cause: CauseSetup, missing: "Cart"},
	{command: "pytest tests/test_unloaded.py", outcome: inconclusive, cause: CauseImport, missing: "discount"},
	{command: "pytest -qq tests/test_unloaded.py", outcome: inconclusive, cause: CauseImport, missing: "discount"},
	{command: "pytest -q tests/test_syntax.py", outcome: inconclusive, cause: CauseBuild},
	{
		command: "pytest -q --continue-on-collection-errors tests/test_unloaded.py tests/test_bad.py -k sum",
		outcome: failed, failures: pytestBad[:1], cause: CauseImport, missing: "discount",
	},
	{command: "pytest broken", runner: noRunner, outcome: inconclusive, cause: CauseImport, missing: "database"},
	{command: "pytest tests/test_exit.py", outcome: inconclusive, cause: CauseCrash},
	{command: "pytest -q tests/test_good.py -k nothing", outcome: inconclusive, cause: CauseNoTests},
	{command: "pytest -q tests/test_new.py", outcome: inconclusive, cause: CauseNoTests, missing: "tests/test_new.py"},
	{command: "pytest --no-such-option", runner: noRunner, outcome: inconclusive, cause: CauseNotStarted},

	{command: "pytest tests/test_liar.py -k fails", outcome: failed, failures: []blamed{{"test_fails", "tests/test_liar.py", ""}}},
	{command: "pytest -s tests/test_liar.py -k passes", outcome: passed, passed: 1},
}}

var unittestProject = project{name: "unittest", tools: []string{testkit.Python}, examples: []example{
	{command: "python3 -m unittest tests.test_good", outcome: passed, passed: 1, skipped: 1},
	{command: "python3 -m unittest tests.test_bad", outcome: failed, passed: 1, failures: unittestBad},
	{command: "FORCE_COLOR=1 python3 -m unittest discover -v -p test_bad.py", outcome: failed, passed: 1, failures: unittestBad},
	{command: "PYTHONPATH=. python3 tests/test_bad.py Bad.test_sum", outcome: failed, failures: unittestBad[:1]},
	{command: "python3 -m unittest tests.test_setup.Each", outcome: inconclusive, cause: CauseSetup, missing: "Cart"},
	{command: "python3 -m unittest tests.test_setup.Once", outcome: inconclusive, cause: CauseSetup},
	{command: "python3 -m unittest tests.test_unloaded", outcome: inconclusive, cause: CauseImport, missing: "discount"},
	{command: "python3 -m unittest discover -p test_syntax.py", outcome: inconclusive, cause: CauseBuild},
	{command: "python3 -m unittest tests.test_syntax", runner: noRunner, outcome: inconclusive, cause: CauseBuild},
	{command: "python3 -m unittest tests.test_good -k nothing", outcome: inconclusive, cause: CauseNoTests},
	{command: "python3 -m unittest tests.test_liar", outcome: failed, failures: []blamed{{"test_fails", "tests/test_liar.py", ""}}},
}}
