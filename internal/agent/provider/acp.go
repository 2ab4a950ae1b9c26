package provider

import (
	"context"
	"errors"
	"io"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/synod/synod/internal/agent/acp"
	"github.com/synod/synod/internal/fault"
	"github.com/synod/synod/internal/proc"
	"github.com/synod/synod/internal/run"
	"github.com/synod/synod/internal/store"
	"github.com/synod/synod/internal/text"
)

// acpPlanFile tells the bridge what to do. It is in the call's folder.
const acpPlanFile = "acp.json"

// acpAgent drives an agent of the Agent Client Protocol through synod's bridge, whose events it reads.
type acpAgent struct {
	// name is empty for an agent that only the config describes.
	name  string
	can   Capabilities
	login string
	// prepare adds to a call what the protocol does not carry.
	prepare func(r Request, call *acpCall)
	// errorText begins the message of an agent that reports a failure as if the model had said it.
	errorText *regexp.Regexp
}

// acpCall is how an agent is started, and what the bridge does with it.
type acpCall struct {
	plan           acp.Plan
	args, env      []string
	state, guarded []string
}

// anyAgent has its command line from the config. The protocol obliges it to take the tool server.
// Its own tools are off as far as it asks before it uses them, since the bridge then refuses.
var anyAgent = acpAgent{
	can:     Capabilities{ToolsOff: true, Effort: true, KnownTools: true},
	prepare: func(Request, *acpCall) {},
}

func (a acpAgent) Capabilities() Capabilities { return a.can }

func (a acpAgent) Login() string { return a.login }

func (acpAgent) Interactive(string) ([]string, bool) { return nil, false }

// Inspect cannot tell who pays.
// A program with a preset's name may also be quite another, such as the goose that migrates databases.
func (a acpAgent) Inspect(context.Context, Installation) Setup {
	setup := Setup{Billing: "its own login or key"}
	if a.name != "" {
		setup.Unfit = fault.New("%s is seated only where it is named", a.name).
			Next("name it in --workers, or under workers in the config")
	}
	return setup
}

func (a acpAgent) Invoke(r Request) (Invocation, error) {
	// Agents load hooks, plugins and MCP servers from the folder that they work in, so that is not the checkout.
	call := acpCall{plan: acp.Plan{
		Dir: r.Elsewhere, Session: r.Session, Model: r.Seat.Model, Effort: r.Seat.Effort, Rights: acpRights(r),
	}}
	if r.Commands(a.can) == run.CommandsSandboxed {
		call.plan.ToolServer = &acp.Server{Name: ToolServerName, Command: r.ToolServer}
		call.plan.Rights.Tool = acp.Tool{Server: ToolServerName, Name: RunTool}
	}
	a.prepare(r, &call)
	if r.Provider.DirFlag != "" {
		for _, dir := range call.plan.Rights.Read {
			call.args = append(call.args, r.Provider.DirFlag, dir)
		}
	}
	plan := filepath.Join(r.Folder, acpPlanFile)
	bridge := []string{r.Executable, acp.BridgeCommand, plan}
	invocation := Invocation{
		Argv:    slices.Concat(bridge, r.Provider.Command, call.args, r.Provider.Args),
		Env:     call.env,
		Dir:     r.Elsewhere,
		Prompt:  r.fromElsewhere(),
		State:   slices.Concat(call.state, r.Provider.State),
		Guarded: slices.Concat(call.guarded, r.Provider.Guarded),
	}
	return invocation, errors.Join(ensure(invocation.State...), store.WriteJSON(plan, call.plan))
}

func acpRights(r Request) acp.Rights {
	access := r.Key.Kind.Access()
	if access == run.AccessNone {
		return acp.Rights{}
	}
	own := []string{r.Checkout, r.Scratch}
	rights := acp.Rights{Read: slices.Concat(own, r.libraryDirs())}
	if access == run.AccessWrite && r.Grant != run.GrantRead {
		rights.Write, rights.All = own, r.Grant == run.GrantFull
	}
	return rights
}

var acpOutcomes = map[acp.Outcome]toolOutcome{acp.Worked: toolWorked, acp.Denied: toolDenied, acp.Failed: toolFailed}

func (a acpAgent) Read(stream io.Reader, exit proc.Exit) (Transcript, error) {
	var t Transcript
	var said tail
	var end acp.Event
	resumable, worked := false, false
	err := eachEvent(stream, func(e acp.Event) {
		switch e.Type {
		case acp.EventSession:
			t.Thread, t.Model, resumable = e.Session, e.Model, e.Resumable
		case acp.EventText:
			said.add(e.Text)
		case acp.EventTool:
			said, worked = nil, true
		case acp.EventResult:
			t.countTool(acpOutcomes[e.Outcome], e.Text)
		case acp.EventUsage:
			t.Usage = nil // the bridge takes a count back when it turns out to be partial
			if e.Usage != nil {
				t.Usage = e.Usage.Known()
			}
		case acp.EventEnd:
			t.Final, end = true, e
		}
	})
	t.Text = string(said)
	failure := a.failure(end, t.Text)
	if failure != nil {
		t = t.afterACP(*failure, exit)
	} else if t.Final {
		worked = true
	}
	if worked && resumable {
		t.Session = t.Thread
	}
	// Agents differ on whether they keep a prompt that got no reply, and to repeat one does no harm.
	t.Unheard = !worked
	return t, err
}

// failure is what the turn failed with, if it did.
// Text counts only if it came last, in one piece, and completes no answer.
func (a acpAgent) failure(end acp.Event, said string) *acp.Failure {
	if end.Failure != nil || a.errorText == nil || !a.errorText.MatchString(end.Text) {
		return end.Failure
	}
	start := strings.LastIndex(said, strings.TrimSuffix(end.Text, "…"))
	object, found := text.LastJSONObject(said)
	if found && strings.LastIndex(said, string(object)) < start {
		return nil
	}
	return &acp.Failure{Message: end.Text}
}

func (acpAgent) Describe(line []byte) Doing {
	e, _ := decodeEvent[acp.Event](line)
	switch {
	case e.Type == acp.EventTool:
		return Doing{Tool: e.Text}
	case e.Type == acp.EventText, e.Type == acp.EventResult:
		return Doing{Text: strings.TrimRight(e.Text, "\n")}
	case e.Failure != nil:
		return Doing{Text: e.Failure.Message}
	default:
		return Doing{}
	}
}
