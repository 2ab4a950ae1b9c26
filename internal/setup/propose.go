// Package setup gets a new user going: it proposes a project's config, examines the machine,
// and installs synod into agents.
package setup

import (
	"encoding/json"
	"fmt"
	"io/fs"
	"regexp"
	"slices"
	"strings"

	"github.com/synod/synod/internal/text"
)

// Proposal is what a project's files suggest.
type Proposal struct {
	Checks      []Check  `json:"checks"`
	Setup       []string `json:"setup"`
	SetupInputs []string `json:"setupInputs"`
}

// Check is a named command.
type Check struct {
	Name string `json:"name"`
	Run  string `json:"run"`
}

// installer is a lockfile with the commands that go with it.
type installer struct{ lockfile, install, run string }

const pipInstall = "python3 -m venv .venv && .venv/bin/pip install "

var (
	nodeInstallers = []installer{
		{"pnpm-lock.yaml", "pnpm install --frozen-lockfile", "pnpm run "},
		{"yarn.lock", "yarn install --frozen-lockfile", "yarn run "},
		{"bun.lock", "bun install --frozen-lockfile", "bun run "},
		{"package-lock.json", "npm ci", "npm run "},
		{"package.json", "npm install --no-package-lock", "npm run "},
	}
	pythonInstallers = []installer{
		{"uv.lock", "uv sync --frozen", "uv run "},
		{"poetry.lock", "POETRY_VIRTUALENVS_IN_PROJECT=true poetry install", "poetry run "},
		{"requirements.txt", pipInstall + "-r requirements.txt pytest", ".venv/bin/python -m "},
		{"pyproject.toml", pipInstall + "-e . pytest", ".venv/bin/python -m "},
	}
	makeTest = regexp.MustCompile(`(?m)^test\s*:`)
)

type project struct {
	fs.FS
	*Proposal
}

func (p project) read(name string) string {
	data, _ := fs.ReadFile(p, name)
	return string(data)
}

func (p project) has(name string) bool {
	_, err := fs.Stat(p, name)
	return err == nil
}

// check puts the language before a name that another has taken.
func (p project) check(language, name, command string) {
	if slices.ContainsFunc(p.Checks, func(c Check) bool { return c.Name == name }) {
		name = language + "-" + name
	}
	p.Checks = append(p.Checks, Check{name, command})
}

// download adds a command to the set-up. A check could fetch what it needs, but a reader's command has no network.
func (p project) download(command string, inputs ...string) {
	p.Setup = append(p.Setup, command)
	p.SetupInputs = text.Union(p.SetupInputs, inputs)
}

// install takes the first installer whose file is there, and returns how that runs a tool.
func (p project) install(installers []installer, manifest string) (run string, found bool) {
	i := slices.IndexFunc(installers, func(i installer) bool { return p.has(i.lockfile) })
	if i < 0 {
		return "", false
	}
	p.download(installers[i].install, "**/"+manifest, installers[i].lockfile)
	return installers[i].run, true
}

// Propose reads the files at the root of a project.
func Propose(files fs.FS) Proposal {
	p := project{files, &Proposal{}}
	if p.has("go.mod") {
		p.download("go mod download", "**/go.mod", "**/go.sum", "go.work")
		p.check("go", "test", "go test ./...")
		p.check("go", "vet", "go vet ./...")
	}
	if p.has("Cargo.toml") {
		p.download("cargo fetch", "**/Cargo.toml", "Cargo.lock")
		p.check("cargo", "test", "cargo test")
	}
	if run, found := p.install(nodeInstallers, "package.json"); found {
		var manifest struct {
			Scripts map[string]string `json:"scripts"`
		}
		decoded, _ := text.Decode([]byte(p.read("package.json")))
		_ = json.Unmarshal([]byte(decoded.Text), &manifest) // one that is broken has no scripts
		for _, name := range []string{"test", "lint", "typecheck"} {
			if script := manifest.Scripts[name]; script != "" && !strings.Contains(script, "no test specified") {
				p.check("node", name, "CI=true "+run+name) // or a test runner would watch for changes
			}
		}
	}
	if run, found := p.install(pythonInstallers, "pyproject.toml"); found {
		p.check("python", "test", run+"pytest")
	}
	if p.has("pom.xml") { // in a build of several modules, it may fail on those that are not built yet
		p.download("mvn -q --fail-never dependency:go-offline", "**/pom.xml")
	}
	for _, other := range []struct{ file, command string }{{"gradlew", "./gradlew test"}, {"pom.xml", "mvn -q test"}} {
		if p.has(other.file) {
			p.check("jvm", "test", other.command)
		}
	}
	if len(p.Checks) == 0 && makeTest.MatchString(p.read("Makefile")) {
		p.check("make", "test", "make test")
	}
	return *p.Proposal
}

// Config is the proposal as a project's config.toml. The providers are only a hint, since each machine has its own.
func (p Proposal) Config(providers []string) string {
	list := func(items []string) string { return strings.ReplaceAll(fmt.Sprintf("%q", items), `" "`, `", "`) }
	lines := []string{
		"# By default every installed provider that can answer takes part. To choose the seats:",
		"# workers = " + list(providers),
		"",
		"[checks]",
	}
	for _, check := range p.Checks {
		lines = append(lines, fmt.Sprintf("%s = %q", check.Name, check.Run))
	}
	if len(p.Checks) == 0 {
		lines = append(lines, `# test = "the command that proves a commit"`)
	}
	if len(p.Setup) > 0 {
		setup := fmt.Sprintf("setup = %q", strings.Join(p.Setup, " && "))
		lines = append(lines, "", "[workspace]", setup, "setup_inputs = "+list(p.SetupInputs))
	}
	return strings.Join(lines, "\n") + "\n"
}
