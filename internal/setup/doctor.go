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

	"github.com/synod/synod/internal/config"
	"github.com/synod/synod/internal/daemonctl"
	"github.com/synod/synod/internal/fault"
	"github.com/synod/synod/internal/intake"
	"github.com/synod/synod/internal/provider"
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
	sources       = map[string]string{
		provider.Claude: "npm install -g @anthropic-ai/claude-code", provider.Codex: "npm install -g @openai/codex",
		provider.Gemini: "npm install -g @google/gemini-cli", provider.OpenCode: "npm install -g opencode-ai", provider.Antigravity: "install Google's Antigravity CLI",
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
	if probes.Wait(); len(machine.Installed()) == 0 {
		providers = append(providers, Finding{Part: "agents", Health: Broken, Detail: "none is installed", Fix: "install one of the above; `synod demo` needs none"})
	}
	if machine.Config.Withheld.String() != "" {
		rest = append(rest, Finding{Part: "trust", Health: Warning, Detail: "the programs in this project's config are ignored", Fix: "read it, then run `synod trust`"})
	}
	return slices.Concat([]Finding{examineGit(ctx)}, providers, rest)
}

func examineGit(ctx context.Context) Finding {
	out, err := exec.CommandContext(ctx, "git", "version").Output()
	version := versionNumber.FindString(string(out))
	if err != nil || semver.Compare("v"+version, oldestGit) < 0 {
		return Finding{Part: "git", Health: Broken, Detail: cmp.Or(version, "not on the PATH"), Fix: "install git " + oldestGit[1:] + " or later"}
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
	if _, configured := machine.Config.Providers[name]; err != nil && !configured {
		f.Health, f.Detail, f.Fix = Absent, "not installed"+untested, sources[name]
		return f
	} else if err != nil {
		return Fault(name, Broken, err)
	}
	if f.Detail = resolved.Command[0]; resolved.Adapter == provider.Command {
		return f
	}
	installed, _ := machine.Installation(name)
	said, _ := installed.Ask(ctx, installed.Shell, "--version") // one that cannot say has an unknown version
	version := versionNumber.FindString(said)
	adapter, _ := provider.Lookup(resolved.Adapter)
	f.Detail = fmt.Sprintf("%s, login %s, paid by %s%s", cmp.Or(version, "version unknown"), cmp.Or(setup.Login, "not checked"), setup.Billing, untested)
	switch {
	case setup.Login == provider.LoginMissing:
		f.Health, f.Fix = Warning, "log in with `"+adapter.Login()+"`"
	case untested != "":
		f.Health, f.Fix = Warning, "try it on a small change first"
	case semver.Compare("v"+version, "v"+can.Tested) < 0:
		f.Health, f.Fix = Warning, fmt.Sprintf("synod is tested with %s: %s", can.Tested, sources[resolved.Adapter])
	}
	return f
}

func examineSandbox(ctx context.Context, machine intake.Machine) Finding {
	found, err := intake.Sandbox(ctx, machine.Config, machine.Shell)
	f := Finding{Part: "sandbox", Health: Healthy, Detail: string(found.Mechanism) + " confines checks, and every agent but codex, which has its own"}
	if found.Mechanism == run.Unconfined {
		f.Health, f.Detail, f.Fix = Warning, "none, since "+err.Error()+": agents and checks run with your rights", `install bubblewrap, and set sandbox = "auto"`
		if machine.Config.Sandbox.Value == config.SandboxRequired {
			f.Health = Broken
		}
	}
	return f
}

func examineServer(ctx context.Context, home store.Home, cfg config.Config) Finding {
	const part = "server"
	server, err := daemonctl.Configured(home, cfg)
	if err = cmp.Or(err, store.CheckRoom(home.Dir)); err != nil {
		return Fault(part, Broken, err)
	}
	temporal, info, err := server.Connect(ctx)
	if err != nil {
		return Fault(part, Broken, err)
	}
	temporal.Close()
	return Finding{Part: part, Health: Healthy, Detail: fmt.Sprintf("%s Temporal at %s, namespace %s", cmp.Or(cfg.Temporal.Value, config.TemporalEmbedded), info.Address, info.Namespace)}
}
