package intake

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/synod/synod/internal/build"
	"github.com/synod/synod/internal/build/plan"
	"github.com/synod/synod/internal/fault"
	"github.com/synod/synod/internal/handoff"
	"github.com/synod/synod/internal/handoff/reconcile"
	"github.com/synod/synod/internal/run"
	"github.com/synod/synod/internal/task"
	"github.com/synod/synod/internal/workspace"
)

var templateFiles = []string{
	".github/pull_request_template.md", ".github/PULL_REQUEST_TEMPLATE.md",
	"pull_request_template.md", "PULL_REQUEST_TEMPLATE.md",
	"docs/pull_request_template.md", "docs/PULL_REQUEST_TEMPLATE.md",
	".gitlab/merge_request_templates/Default.md", ".gitlab/merge_request_templates/default.md",
}

// takeRoute finds out where the work is to go, and how the base stands there now.
func (d *draft) takeRoute(ctx context.Context) error {
	target, push, err := d.Source.Remotes(ctx)
	if err != nil {
		return err
	}
	remote := func(name string) handoff.Remote { return locateRemote(ctx, d.Source, d.Shell, name) }
	route := &handoff.Route{Target: remote(target), Push: remote(push), Branch: d.spec.ResultBranch()}
	if route.Base, route.BaseCommit, err = d.Source.FetchBase(ctx, target, d.Base); err != nil {
		return err
	}
	buildSpec := d.spec.Build
	buildSpec.Route = route
	start := buildSpec.Start.Base
	if buildSpec.Start.Approval != nil {
		start = buildSpec.Start.Approval.Base
	}
	if !d.Source.Descends(ctx, route.BaseCommit, start) {
		d.note("The work starts from %.10s, which %s/%s lacks: the pull request takes those earlier commits along.",
			start, target, route.Base)
	}
	objects, err := d.Source.Objects(ctx)
	if err != nil {
		return err
	}
	route.Template = d.Config.PRTemplate
	for _, file := range templateFiles {
		if route.Template != "" {
			break
		}
		data, _ := objects.Read(route.BaseCommit, file)
		route.Template = d.decode(file, data)
	}
	return objects.Close()
}

// takeGroup chooses the stages that go out together.
func (d *draft) takeGroup(ctx context.Context) error {
	if err := d.takeApproval(); err != nil {
		return err
	}
	if err := d.takeRoute(ctx); err != nil {
		return err
	}
	start, route := &d.spec.Build.Start, d.spec.Build.Route
	ledger := map[string]task.Entry{}
	for _, e := range d.task.Ledger(d.history) {
		if e.State == build.StageVerified {
			e.Landed = cmp.Or(e.Landed, string(reconcile.InBase(ctx, d.Source, e, route.BaseCommit)))
		}
		ledger[e.ID] = e
	}
	group, err := d.chooseGroup(ledger)
	if err != nil {
		return err
	}
	d.takeCriteria(group)
	var landed []string
	for _, id := range group {
		for _, needed := range plan.Ancestors(start.Stages, id) {
			if !slices.Contains(group, needed) && ledger[needed].Landed != string(workspace.ByAncestry) {
				landed = append(landed, needed)
			}
		}
	}
	d.spec.Policy.Group = group
	route.Landed = plan.Tips(start.Stages, landed)
	start.Base = start.Approval.Base
	const maxNameLength = 60
	name := strings.Join(group, "+")
	if len(group) == len(start.Stages) {
		name = plan.AllStages
		// The implementation has merged them already, and that commit may have been verified.
		start.Commit = d.assembled(ctx, start.Approval, start.Stages)
	} else if len(name) > maxNameLength {
		name = group[0] + "+" + run.ShortDigest(group...)
	}
	route.Branch = fmt.Sprintf("synod/pr/%s/%s", d.spec.Build.Slug, name)
	if route.IsOntoBase() {
		return errOntoBase(route)
	}
	route.Superseded = d.history.CommitsOn(route.Branch)
	for _, tip := range plan.Tips(start.Stages, group) {
		if err := d.Source.CheckPublishable(ctx, tip, route.BaseCommit); err != nil {
			return err
		}
	}
	if start.Commit != "" {
		err = d.refuseEmpty(ctx, start.Commit)
	}
	if err != nil {
		return err
	}
	return d.takeCommit(ctx, start.Approval.Base)
}

// chooseGroup takes the named stages, or else all that are eligible, in the plan's order.
func (d *draft) chooseGroup(ledger map[string]task.Entry) (group []string, err error) {
	graph := d.spec.Build.Start.Stages
	for _, id := range d.Group {
		if _, err := d.findStage(id); err != nil {
			return nil, err
		}
	}
	asked := func(id string) bool { return len(d.Group) == 0 || slices.Contains(d.Group, id) }
	var leftOut []string
	for _, node := range graph {
		why := whyIneligible(ledger[node.ID])
		for _, needed := range plan.Ancestors(graph, node.ID) {
			if why == "" && ledger[needed].Landed == "" && (!asked(needed) || whyIneligible(ledger[needed]) != "") {
				why = "needs " + needed + ", which is neither included nor in the base"
			}
		}
		if asked(node.ID) && why == "" {
			group = append(group, node.ID)
		} else if asked(node.ID) {
			leftOut = append(leftOut, "stage "+node.ID+" "+why)
		}
	}
	if len(group) == 0 || len(d.Group) > 0 && len(leftOut) > 0 {
		return nil, fault.Usage("nothing is handed off: %s", strings.Join(leftOut, "; ")).
			Next("see `synod task show %s`, or `synod reconcile --task %[1]s`", d.spec.Task)
	}
	d.note("Eligible, and in this handoff: %s.", strings.Join(group, ", "))
	if len(leftOut) > 0 {
		d.note("Left out: %s.", strings.Join(leftOut, "; "))
	}
	return group, nil
}

// whyIneligible is empty for a stage that can be handed off.
func whyIneligible(e task.Entry) string {
	switch {
	case e.State != build.StageVerified:
		return "is not verified"
	case e.Landed != "":
		return "is in the base already"
	case e.Handoff != "":
		return strings.TrimSpace("is handed off by run " + e.Handoff + " " + e.PR)
	default:
		return ""
	}
}

func errOntoBase(route *handoff.Route) error {
	return fault.Usage("the branch %s is the base itself, and synod never pushes to the base", route.Branch).
		Next("propose the work for another base")
}

// refuseEmpty refuses a head that adds nothing to the base.
func (d *draft) refuseEmpty(ctx context.Context, head string) error {
	route := d.spec.Build.Route
	adds, err := d.Source.Adds(ctx, head, route.BaseCommit)
	if err != nil || adds {
		return err
	}
	return fault.Usage("%s at %.10s has nothing that %s lacks", route.Branch, head, route.Base).
		Next("if it has been merged, start new work with `synod ship`")
}
