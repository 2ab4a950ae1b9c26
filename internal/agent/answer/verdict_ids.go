package answer

import (
	"slices"

	"github.com/synod/synod/internal/agent"
	"github.com/synod/synod/internal/run"
	"github.com/synod/synod/internal/run/frozen"
)

// FindingIDs lists the findings that a call is given.
func FindingIDs(in agent.CallInput) []string {
	var ids []string
	for _, item := range in.Findings {
		ids = append(ids, item.ID)
	}
	return ids
}

// CriterionIDs lists the criteria that a call is given.
func CriterionIDs(in agent.CallInput) []string {
	if in.Order == nil {
		return nil
	}
	var ids []string
	for _, criterion := range in.Criteria {
		ids = append(ids, criterion.ID)
	}
	return ids
}

// AskedIDs lists the findings, criteria and rules on which a call was to give a verdict.
func AskedIDs(spec *frozen.Spec, input agent.CallInput) []string {
	ids := slices.Concat(FindingIDs(input), CriterionIDs(input))
	if spec.Rules != nil {
		for _, rule := range spec.Rules.Rules {
			ids = append(ids, rule.ID)
		}
	}
	return ids
}

// StrayIDs is CheckIDs for the kinds of call whose verdicts decide something.
func StrayIDs(kind run.Kind, parsed agent.Answer, input agent.CallInput) error {
	switch kind {
	case run.KindReverify:
		return CheckIDs(parsed, FindingIDs(input))
	case run.KindVerify:
		return CheckIDs(parsed, CriterionIDs(input))
	default:
		return nil
	}
}

// Check says why a call could not use what its agent has said, if it could not.
func Check(spec *frozen.Spec, kind run.Kind, input agent.CallInput, said string) error {
	parsed, err := For(spec, kind).Parse(said)
	if err != nil {
		return err
	}
	FitIDs(&parsed, AskedIDs(spec, input))
	return StrayIDs(kind, parsed, input)
}
