package run

import (
	"regexp"
	"slices"
	"strings"
)

// Role is a seat's job.
type Role string

// The roles.
const (
	Worker       Role = "worker"
	Lead         Role = "lead"
	Critic       Role = "critic"
	ReportWriter Role = "report-writer"
	Executor     Role = "executor"
	Auditor      Role = "auditor"
	TestWriter   Role = "test-writer"
	// Adviser names the limits of an opinion, which the auditor gives.
	Adviser Role = "adviser"
)

// Seat is one agent in one role. A worker that also leads appears twice under one name.
type Seat struct {
	Name     string      `json:"name"`
	Role     Role        `json:"role"`
	Provider string      `json:"provider"`
	Model    string      `json:"model"`
	Effort   string      `json:"effort,omitempty"`
	Runner   string      `json:"runner"`
	Billing  string      `json:"billing,omitempty"`
	Lens     string      `json:"lens,omitempty"`
	Sandbox  SandboxKind `json:"sandbox,omitempty"`
	// Fallback takes the seat at a usage limit, if the policy says so.
	Fallback string `json:"fallback,omitempty"`
	// After names the worker whose findings this one is shown, so that it can look for what that one has missed.
	After string `json:"after,omitempty"`
}

// Written is the seat as a flag gives it: provider[:model][@effort].
func (s Seat) Written() string {
	return strings.TrimSuffix(strings.TrimSuffix(s.Provider+":"+s.Model, ":")+"@"+s.Effort, "@")
}

// The runners: a program that synod starts and checks for writes, or the calling agent in its own conversation.
const (
	RunnerCLI    = "cli"
	RunnerNative = "native"
)

// Seats is a roster.
type Seats []Seat

// FindingsPerAnswer is the most findings that a call of this kind can raise, in a run whose diff has that many
// further parts.
func (s Seats) FindingsPerAnswer(kind Kind, parts int) int {
	analysers := len(s.In(Worker)) + len(s.In(Critic)) + parts
	switch {
	case kind == KindReverify:
		return MaxCorrections
	case !kind.Analyses() || analysers == 0:
		return MaxFindings
	default:
		return min(MaxFindings, MaxRunFindings/analysers)
	}
}

// MarshalJSON implements json.Marshaler.
func (s Seats) MarshalJSON() ([]byte, error) { return List[Seat](s).MarshalJSON() }

// In returns the seats that have the role.
func (s Seats) In(role Role) Seats {
	return slices.DeleteFunc(slices.Clone(s), func(seat Seat) bool { return seat.Role != role })
}

// Analysers splits the workers into those that begin an analysis, and those that come after one of them.
func (s Seats) Analysers() (first, later Seats) {
	for _, seat := range s.In(Worker) {
		if seat.After == "" {
			first = append(first, seat)
		} else {
			later = append(later, seat)
		}
	}
	return first, later
}

// Models counts the different models. A seat that names none has its CLI's default, which may be any of that
// provider's, so it counts only if no other seat of the provider names one.
func (s Seats) Models() int {
	count := 0
	for i, seat := range s {
		same := func(other Seat) bool { return other.Provider == seat.Provider && other.Model == seat.Model }
		named := func(other Seat) bool { return other.Provider == seat.Provider && other.Model != "" }
		repeated := slices.ContainsFunc(s[:i], same) || seat.Model == "" && slices.ContainsFunc(s, named)
		if !repeated {
			count++
		}
	}
	return count
}

// Besides returns the workers other than the one that has the role.
func (s Seats) Besides(role Role) Seats {
	holders := s.In(role).Names()
	return slices.DeleteFunc(s.In(Worker), func(seat Seat) bool { return slices.Contains(holders, seat.Name) })
}

// Named returns the first seat with that name.
func (s Seats) Named(name string) (Seat, bool) {
	if i := slices.IndexFunc(s, func(seat Seat) bool { return seat.Name == name }); i >= 0 {
		return s[i], true
	}
	return Seat{}, false
}

// Names lists the seats' names in order.
func (s Seats) Names() []string {
	names := make([]string, len(s))
	for i, seat := range s {
		names[i] = seat.Name
	}
	return names
}

// A model may hold colons, and an @ before a date. It never starts like a flag.
var seatPattern = regexp.MustCompile(`^([a-zA-Z0-9][\w-]{0,63})(?::(\w[\w.:/\[\]+=@-]*?))?(?:@([a-z]+))?$`)

// ParseSeat reads provider[:model][@effort].
//
//workflowcheck:ignore The same text always matches the same way.
func ParseSeat(written string) (Seat, bool) {
	parts := seatPattern.FindStringSubmatch(written)
	if parts == nil {
		return Seat{}, false
	}
	return Seat{Provider: parts[1], Model: parts[2], Effort: parts[3], Runner: RunnerCLI}, true
}
