package setup

import (
	"cmp"
	"context"
	"fmt"
	"os/exec"
	"regexp"
	"slices"
	"sync"

	"golang.org/x/mod/semver"

	"github.com/synod/synod/internal/agent/provider"
	"github.com/synod/synod/internal/config"
	"github.com/synod/synod/internal/daemonctl"
	"github.com/synod/synod/internal/fault"
	"github.com/synod/synod/internal/intake"
	"github.com/synod/synod/internal/proc"
	"github.com/synod/synod/internal/run"
	"github.com/synod/synod/internal/store"
)

// Health says how one part stands.
type Health string

// The states of a part. Only Broken keeps synod from working.
const (
	Healthy Health = "ok"
	Absent  Health = "absent"
	Warning Health = "warning"
	Broken  Health = "broken"
)

// Finding is how one part stands, and what to do about it.
type Finding struct {
	Part   string `json:"part"`
	Health Health `json:"status"`
	Detail string `json:"detail"`
	Fix    string `json:"fix,omitempty"`
	// Capabilities are a provider's.
	Capabilities *provider.Capabilities `json:"capabilities,omitempty"`
}

// Fault is the finding for an error.
func Fault(part string, health Health, err error) Finding {
	return Finding{Part: part, Health: health, Detail: err.Error(), Fix: fault.NextStep(err)}
}

const oldestGit = "v2.39"

var (
	versionNumber = regexp.MustCompile(`\d+\.\d+(\.\d+)?`)
	installHints  = map[string]string{
		provider.Claude:      "npm install -g @anthropic-ai/claude-code",
		provider.Codex:       "npm install -g @openai/codex",
		provider.Gemini:      "npm install -g @google/gemini-cli",
		provider.OpenCode:    "npm install -g opencode-ai",
		provider.Antigravity: "install Google's Antigravity CLI",
		provider.Copilot:     "npm install -g @github/copilot",
		provider.Cursor:      "install Cursor's CLI",
		provider.Qwen:        "npm install -g @qwen-code/qwen-code",
		provider.Goose:       "npm install -g @aaif/goose-acp",
	}
)

// Examine looks at all that a run needs. It calls no model.
func Examine(ctx context.Context, home store.Home, machine intake.Machine) []Finding {
	names := machine.Names()
	providers := make([]Finding, len(names))
	var probes sync.WaitGroup
	for i, name := range names {
		probes.Go(func() { providers[i] = examineProvider(ctx, machine, name) })
	}
	rest := []Finding{examineSandbox(ctx, machine), examineServer(ctx, home, machine.Config)}
	probes.Wait()
	if len(machine.Installed()) == 0 {
		providers = append(providers, Finding{
			Part:   "agents",
			Health: Broken,
			Detail: "none is installed",
			Fix:    "install one of the above; `synod demo` needs none",
		})
	}
	notes := slices.Clone(machine.Config.Notes)
	for _, name := range names {
		notes = append(notes, machine.AdapterNotes(name)...)
	}
	for _, note := range notes {
		rest = append(rest, Finding{Part: "config", Health: Warning, Detail: note})
	}
	if machine.Config.Withheld.String() != "" {
		rest = append(rest, Finding{
			Part:   "trust",
			Health: Warning,
			Detail: "the programs in this project's config are ignored",
			Fix:    "read it, then run `synod trust`",
		})
	}
	return slices.Concat([]Finding{examineGit(ctx)}, providers, rest)
}

func examineGit(ctx context.Context) Finding {
	out, err := exec.CommandContext(ctx, "git", "version").Output()
	version := versionNumber.FindString(string(out))
	if err != nil || semver.Compare("v"+version, oldestGit) < 0 {
		return Finding{
			Part:   "git",
			Health: Broken,
			Detail: cmp.Or(version, "not on the PATH"),
			Fix:    "install git " + oldestGit[1:] + " or later",
		}
	}
	return Finding{Part: "git", Health: Healthy, Detail: version}
}

func examineProvider(ctx context.Context, machine intake.Machine, name string) Finding {
	machine.Probing = provider.ProbeAlways
	can := machine.Capabilities(name)
	f := Finding{Part: name, Health: Healthy, Capabilities: &can}
	untested := ""
	if can.Program != "" && can.Tested == "" {
		untested = "; synod's adapter is built from its documentation only"
	}
	resolved, setup, err := machine.Resolve(ctx, name)
	_, configured := machine.Config.Providers[name]
	if err != nil && configured {
		return Fault(name, Broken, err)
	}
	if err != nil {
		f.Health = Absent
		f.Detail = "not installed" + untested
		f.Fix = installHints[name]
		return f
	}
	if resolved.Adapter == provider.Command {
		f.Detail = resolved.Command[0]
		return f
	}
	installed, _ := machine.Installation(name)
	said, _ := installed.Ask(ctx, installed.Shell, "--version") // one that cannot say has an unknown version
	version := versionNumber.FindString(said)
	f.Detail = fmt.Sprintf("%s, login %s, paid by %s%s",
		cmp.Or(version, "version unknown"), cmp.Or(setup.Login, "not checked"), setup.Billing, untested)
	unfit := machine.Unfit(name, setup)
	switch {
	case unfit != nil:
		f.Health = Warning
		f.Fix = fault.NextStep(unfit)
		f.Detail += "; left out of the default roster, since " + unfit.Error()
	case untested != "":
		f.Health = Warning
		f.Fix = "try it with `synod doctor --live --workers " + name + "`"
	case semver.Compare("v"+version, "v"+can.Tested) < 0:
		f.Health = Warning
		f.Fix = fmt.Sprintf("synod is tested with %s: %s", can.Tested, installHints[resolved.Adapter])
	}
	return withOwnSandbox(ctx, machine, f)
}

// withOwnSandbox adds to a provider's finding that its CLI's own sandbox does not work, if that is so.
func withOwnSandbox(ctx context.Context, machine intake.Machine, f Finding) Finding {
	problem := machine.OwnSandboxProblem(ctx, f.Part)
	if problem == nil {
		return f
	}
	_, missing := intake.Sandbox(ctx, machine.Config, machine.Shell)
	if missing == nil {
		f.Detail += "; it uses synod's sandbox, and " + problem.Error()
		return f
	}
	f.Health = Broken
	f.Fix = fault.NextStep(problem)
	f.Detail += "; it can read nothing, since synod has no sandbox and " + problem.Error()
	return f
}

func examineSandbox(ctx context.Context, machine intake.Machine) Finding {
	found, missing := intake.Sandbox(ctx, machine.Config, machine.Shell)
	f := Finding{Part: "sandbox", Health: Warning}
	switch found.Mechanism {
	case run.Unconfined:
		f.Detail = fmt.Sprintf("none, since %v: agents and checks run with your rights, and reviewers run no tests",
			missing)
	case run.Landlock:
		_, problem := proc.FindBubblewrap(ctx, machine.Shell)
		f.Detail = fmt.Sprintf("landlock, under which a reviewer's tests have no loopback, since %v", problem)
	default:
		f.Health = Healthy
		f.Detail = string(found.Mechanism) + " confines the agents, their commands and the checks"
		return f
	}
	setting := machine.Config.Sandbox.Value
	if missing != nil && setting == config.SandboxRequired {
		f.Health = Broken
	}
	if setting == config.Off {
		f.Fix = `set sandbox = "auto"`
		return f
	}
	f.Fix = "install bubblewrap"
	if cause := proc.NamespaceProblem(ctx); cause != nil {
		f.Detail += "; " + cause.Error()
		f.Fix = fault.NextStep(cause) + ", and install bubblewrap if it is missing"
	}
	return f
}

func examineServer(ctx context.Context, home store.Home, cfg config.Config) Finding {
	const part = "server"
	server, err := daemonctl.Configured(home, cfg)
	if err != nil {
		return Fault(part, Broken, err)
	}
	if err := store.CheckRoom(home.Dir); err != nil {
		return Fault(part, Broken, err)
	}
	temporal, info, err := server.Connect(ctx)
	if err != nil {
		return Fault(part, Broken, err)
	}
	temporal.Close()
	kind := cmp.Or(cfg.Temporal.Value, config.TemporalEmbedded)
	detail := fmt.Sprintf("%s Temporal at %s, namespace %s", kind, info.Address, info.Namespace)
	return Finding{Part: part, Health: Healthy, Detail: detail}
}
