package testrun

import "github.com/synod/synod/internal/testkit"

var scriptsProject = project{
	name: "scripts", programs: []string{"go", "node"}, tools: []string{testkit.Python}, examples: []example{
		{command: "true", runner: noRunner, outcome: unread},
		{command: "echo FAIL; echo '1 test failed'; false", runner: noRunner, outcome: unread},
		{command: "cat prices.csv", runner: noRunner, outcome: unread, missing: "prices.csv"},
		{command: "no-such-program", runner: noRunner, outcome: inconclusive, cause: CauseNotStarted},
		{command: "cd nowhere && true", runner: noRunner, outcome: inconclusive, cause: CauseNotStarted},
		{command: "kill -KILL $$", runner: noRunner, outcome: inconclusive, cause: CauseCrash},

		{command: "python3 -c 'assert 3 == 4'", runner: noRunner, outcome: unread},
		{command: `python3 -c 'import shop; shop.label("tea")'`, runner: noRunner, outcome: unread},
		{command: "python3 -c 'import shop; shop.discount()'", runner: noRunner, outcome: unread, missing: "discount"},
		{command: "python3 -c 'import tax'", runner: noRunner, outcome: inconclusive, cause: CauseImport, missing: "tax"},
		{command: "python3 -c 'import tax'; true", runner: noRunner, outcome: unread},
		{command: "python3 syntax.py", runner: noRunner, outcome: inconclusive, cause: CauseBuild},
		{command: "python3 -m nose", runner: noRunner, outcome: inconclusive, cause: CauseNotStarted, missing: "nose"},

		{command: "node inside.js", runner: noRunner, outcome: unread},
		{command: `node -e 'JSON.parse("{")'`, runner: noRunner, outcome: unread},
		{command: "node needs.js", runner: noRunner, outcome: unread, missing: "discount"},
		{command: "node syntax.js", runner: noRunner, outcome: inconclusive, cause: CauseBuild},
		{command: `node -e 'require("./tax")'`, runner: noRunner, outcome: inconclusive, cause: CauseImport, missing: "./tax"},
		{command: `node --input-type=module -e 'import "tax"'`, runner: noRunner, outcome: inconclusive, cause: CauseImport, missing: "tax"},

		{
			command: "go test . && python3 -m unittest", runner: "go, unittest",
			outcome: failed, passed: 1, failures: []blamed{{"test_sum", "test_shop.py", ""}},
		},
		{command: "go test . && python3 syntax.py", runner: "go", outcome: inconclusive, passed: 1, cause: CauseBuild},
	},
}
