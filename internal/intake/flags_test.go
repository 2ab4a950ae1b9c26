package intake

import (
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/synod/synod/internal/run"
	"github.com/synod/synod/internal/run/frozen"
)

// draftOf is a draft whose type has been loaded.
func draftOf(request Request) *draft {
	spec := &frozen.Spec{Type: run.TaskType{Name: request.Type, Subject: run.SubjectRepository}}
	if request.Type == run.TypeReview {
		spec.Type.Subject = run.SubjectChange
	}
	spec.Policy.Handoff = request.Handoff || request.Type == run.TypeHandoff
	if spec.Builds() {
		spec.Build = &frozen.BuildSpec{}
	}
	return &draft{Request: request, spec: spec}
}

func TestWhichTypesTakeWhichFlags(t *testing.T) {
	const (
		analyses = "review error-analysis my-own "
		planning = "implementation-planning ship "
		builds   = planning + "implementation final-verification release-handoff fix check supervise "
	)
	for _, test := range []struct {
		flag    string
		give    func(*Request)
		takenBy string
	}{
		{"--plan", func(r *Request) { r.Plan = &Text{} }, planning},
		{"--unattended", func(r *Request) { r.Unattended = true }, builds},
		{"--stage", func(r *Request) { r.Stage = "a" }, "implementation final-verification"},
		{"--criterion", func(r *Request) { r.Criteria = []string{"a"} }, planning + "final-verification supervise"},
		{"--check", func(r *Request) { r.Checks = []string{"a"} }, builds},
		{"--base", func(r *Request) { r.Base = "a" }, "review final-verification release-handoff"},
		{"--stages", func(r *Request) { r.Group = []string{"a"} }, "release-handoff"},
		{"--at", func(r *Request) { r.At = "a" }, analyses + planning + "final-verification check supervise"},
		{"--path", func(r *Request) { r.Paths = []string{"a"} }, analyses + planning},
		{"--repro", func(r *Request) { r.Repro = true }, analyses},
		{"--no-auto-continue", func(r *Request) { r.Stepwise = true }, analyses + builds},
	} {
		for name := range strings.FieldsSeq(analyses + builds) {
			request := Request{Type: name}
			test.give(&request)
			err := draftOf(request).refuseStrayFlags()
			if slices.Contains(strings.Fields(test.takenBy), name) {
				require.NoError(t, err, "%s %s", name, test.flag)
			} else {
				require.EqualError(t, err, test.flag+" means nothing to "+name)
			}
		}
	}
}

func TestFlagsThatDependOnOtherFlags(t *testing.T) {
	handoff := BuildRequest{Handoff: true}
	for _, test := range []struct {
		request Request
		refused string
	}{
		{Request{Type: run.TypeShip, Base: "a", BuildRequest: handoff}, ""},
		{Request{Type: run.TypeShip, CI: true, BuildRequest: handoff}, "--ci"},
		{Request{Type: run.TypeHandoff, CI: true}, "--ci"},
		{Request{Type: run.TypeShip, CI: true}, "--ci without --unattended"},
		{Request{Type: run.TypePlanning, CI: true}, "--ci without --unattended"},
		{Request{Type: run.TypeShip, CI: true, BuildRequest: BuildRequest{Unattended: true}}, ""},
		{Request{Type: run.TypeReview, CI: true}, ""},
		{Request{Type: run.TypeImplementation, CI: true}, ""},
		{Request{Type: run.TypeSupervise, CI: true, BuildRequest: BuildRequest{Stepwise: true}}, "--no-auto-continue"},
		{Request{Type: run.TypeFix, BuildRequest: BuildRequest{Stepwise: true, Unattended: true}}, "--no-auto-continue"},
	} {
		err := draftOf(test.request).refuseStrayFlags()
		if test.refused == "" {
			require.NoError(t, err, test.request.Type)
		} else {
			require.EqualError(t, err, test.refused+" means nothing to "+test.request.Type)
		}
	}
}
