package run

// Subject is what a task type looks at.
type Subject string

// The subjects.
const (
	SubjectChange     Subject = "change"
	SubjectRepository Subject = "repository"
)

// TaskType is a kind of analysis, as its type.toml describes it.
type TaskType struct {
	Name        string  `json:"name" toml:"-"`
	Title       string  `json:"title" toml:"title"`
	Description string  `json:"description" toml:"description"`
	Subject     Subject `json:"subject" toml:"subject"`
	NeedsBrief  bool    `json:"needsBrief,omitempty" toml:"needs_brief"`
	// RankBy names choice fields by which findings are ordered, before their severity.
	RankBy []string `json:"rankBy,omitempty" toml:"rank_by"`
	// GroupBy names a choice field under whose values the report lists the findings that stand.
	GroupBy       string      `json:"groupBy,omitempty" toml:"group_by"`
	FindingFields []FieldSpec `json:"findingFields,omitempty" toml:"finding_fields"`
	Sections      []FieldSpec `json:"sections,omitempty" toml:"sections"`
}

// SectionNextType is the section whose value `task show` offers as the next type to run.
const SectionNextType = "nextType"

// SectionSummary is the section that holds an analyser's own summary.
const SectionSummary = "summary"
