package testrun

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestACommandThatOnlyStartsRunnersIsDirect(t *testing.T) {
	for _, command := range []string{
		`go test ./...`, `go test -run '^TestA$|^TestB$' -count=1 ./a 2>&1`, `go -C api test .`, `/usr/local/go/bin/go test`,
		`cd api && CGO_ENABLED=0 go test -v .`, `(cd api && go test .)`, "cd api\ngo test .", `timeout 60 go test .`,
		`export GOFLAGS=-mod=mod; go test .`, `go test ./a && go test ./b`, `env A=1 cargo +nightly test --offline`,
		`pytest -q "tests/test_a.py::test_b[1 2]"`, `PYTHONPATH="$PWD/src" python3 -B -m pytest`, `.venv/bin/pytest`,
		`python3.12 -m unittest discover -s tests`, `uv run --no-sync pytest`, `poetry run python -m pytest </dev/null`,
		`node --test test/*.js`, `npx tsx --test`, `node --import tsx --test a.test.ts`, `node --test --test-reporter=tap`,
		`npx --no-install jest a`, `./node_modules/.bin/vitest run`, `pnpm vitest run`, `npm exec -- jest`,
		`npm test -- a.test.js`, `npm run test`, `yarn -s test`, `node --experimental-vm-modules node_modules/jest/bin/jest.js`,
	} {
		assert.True(t, Direct(command), command)
	}
}

func TestACommandThatCouldPrintAnythingIsNotDirect(t *testing.T) {
	for _, command := range []string{
		``, `cd api`, `A=1`, `go test "`, `echo FAIL; go test .`, `go test . && echo ok`, `go test . | tail`,
		`go test . || true`, `! go test .`, `go test . &`, `go test . >/dev/null`, `go test $(cat args)`, "go test `ls`",
		`A=$(echo x) go test`, `go test ${PWD:+$(echo)}`, `go test <(echo)`, `F=-exec=x; go test $F`, `pytest <<<x`,
		`go() { echo FAIL; }; go test`, `if true; then go test; fi`, `sh -c 'go test'`, `make test`, `./run_tests.sh`,
		`./pytest`, `bin/go test`, `PATH=bin go test`, `export PATH=bin && go test`, `go test -exec ./fake .`,
		`go test -ex\ec=./fake`, `GOFLAGS=-toolexec=./fake go test`, `go run .`, `go vet ./... && go test ./...`,
		`python test_a.py`, `python -c 'print(1)' -m pytest`, `python -m fake`, `uv run fake.py`, `node fake.js --test`,
		`node -e 1 --test`, `node --test --test-reporter=./fake.js`, `npx -c 'echo' jest`, `npm run fake`, `npx mocha`,
		`npm test --script-shell=./fake`, `cargo run`, `cargo test --config 'target.x.runner="fake"'`, `timeout 5`,
	} {
		assert.False(t, Direct(command), command)
	}
}
