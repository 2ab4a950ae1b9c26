// Package run is the vocabulary that the CLI, the workflows and the activities share.
// Its JSON names are stored in run folders and in workflow histories: add to them, never rename.
package run

import (
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"regexp"
	"slices"
	"strings"
)

// Format is the version of the files in a run's folder and of the JSON that synod prints.
const Format = 1

// State says where a run stands.
type State string

// The states of a run.
const (
	Running    State = "running"
	Waiting    State = "waiting"
	Paused     State = "paused"
	Done       State = "done"
	Incomplete State = "incomplete"
	Failed     State = "failed"
	Cancelled  State = "cancelled"
)

// Closed reports whether the run has ended.
func (s State) Closed() bool { return s != Running && s != Waiting && s != Paused }

// Settled reports whether the run went through all its phases.
func (s State) Settled() bool { return s == Done || s == Incomplete }

// Gate is the verdict for scripts. It is empty, and null in JSON, when the run has no gate.
type Gate string

// The verdicts of a gate.
const (
	GatePassed    Gate = "passed"
	GateFailed    Gate = "failed"
	GateUndecided Gate = "undecided"
)

// MarshalJSON implements json.Marshaler.
func (g Gate) MarshalJSON() ([]byte, error) { return nullIfEmpty(string(g)) }

// WaitReason is what a waiting run needs.
type WaitReason string

// The reasons to wait. Only ForLimit passes without a person.
const (
	ForAnswer   WaitReason = "answer"
	ForLogin    WaitReason = "login"
	ForLimit    WaitReason = "limit"
	ForApproval WaitReason = "approval"
	ForConflict WaitReason = "conflict"
	ForSetup    WaitReason = "setup"
	ForBudget   WaitReason = "budget"
	// ForHost is the calling agent's turn to answer. Only the record has it.
	ForHost WaitReason = "host"
	// ForEdits is a stage whose checkout the user has; the run is then paused.
	ForEdits WaitReason = "edits"
)

// MarshalJSON implements json.Marshaler.
func (w WaitReason) MarshalJSON() ([]byte, error) { return nullIfEmpty(string(w)) }

// Severity ranks a finding.
type Severity string

// The severities.
const (
	Critical Severity = "critical"
	High     Severity = "high"
	Medium   Severity = "medium"
	Low      Severity = "low"
)

// Severities lists them from the least to the most severe.
var Severities = []Severity{Low, Medium, High, Critical}

// Rank orders severities; an unknown one ranks below all.
func (s Severity) Rank() int { return slices.Index(Severities, s) }

// FindingStatus is how a finding was settled.
type FindingStatus string

// The statuses of a finding.
const (
	Confirmed  FindingStatus = "confirmed"
	Contested  FindingStatus = "contested"
	Unverified FindingStatus = "unverified"
	Refuted    FindingStatus = "refuted"
	Dismissed  FindingStatus = "dismissed"
	Ungrounded FindingStatus = "ungrounded"
)

// FindingStatuses lists them in the order of a report.
var FindingStatuses = []FindingStatus{Confirmed, Contested, Unverified, Refuted, Dismissed, Ungrounded}

// Stands reports whether a reader still has to consider a finding with this status.
func (s FindingStatus) Stands() bool { return s == Confirmed || s == Contested || s == Unverified }

// Verdict is one worker's vote.
type Verdict string

// The verdicts.
const (
	Confirm Verdict = "confirm"
	Refute  Verdict = "refute"
	Unsure  Verdict = "unsure"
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
	// Adviser names the limits of an opinion, which the auditor gives.
	Adviser Role = "adviser"
)

// Seat is one agent in one role. A worker that also leads appears twice under one name.
type Seat struct {
	Name     string    `json:"name"`
	Role     Role      `json:"role"`
	Provider string    `json:"provider"`
	Model    string    `json:"model"`
	Effort   string    `json:"effort,omitempty"`
	Runner   string    `json:"runner"`
	Billing  string    `json:"billing,omitempty"`
	Lens     string    `json:"lens,omitempty"`
	Sandbox  Mechanism `json:"sandbox,omitempty"`
	// Fallback takes the seat at a usage limit, if the policy says so.
	Fallback string `json:"fallback,omitempty"`
}

// Written is the seat as a flag gives it: provider[:model][@effort].
func (s Seat) Written() string {
	return strings.TrimSuffix(strings.TrimSuffix(s.Provider+":"+s.Model, ":")+"@"+s.Effort, "@")
}

// The runners: a program that synod starts and audits, or the calling agent in its own conversation.
const (
	RunnerCLI    = "cli"
	RunnerNative = "native"
)

// Seats is a roster.
type Seats []Seat

// MarshalJSON implements json.Marshaler.
func (s Seats) MarshalJSON() ([]byte, error) { return List[Seat](s).MarshalJSON() }

// In returns the seats that have the role.
func (s Seats) In(role Role) Seats {
	return slices.DeleteFunc(slices.Clone(s), func(seat Seat) bool { return seat.Role != role })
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

// Ref names a file in the run's folder together with the content that it must have.
type Ref struct {
	Path   string `json:"path"`
	Digest string `json:"digest"`
}

// Digest is the SHA-256 of data in hex.
func Digest(data []byte) string {
	sum := sha256.Sum256(data)
	return hex.EncodeToString(sum[:])
}

// ShortDigest makes an id of eight characters from its parts.
func ShortDigest(parts ...string) string {
	return Digest([]byte(strings.Join(parts, "\x00")))[:8]
}

// List is a slice that is [] in JSON when empty, so that scripts can always iterate over it.
type List[T any] []T

// MarshalJSON implements json.Marshaler.
func (l List[T]) MarshalJSON() ([]byte, error) {
	if len(l) == 0 {
		return []byte("[]"), nil
	}
	// The caller's encoder escapes < > & if it wants to; it could not undo that.
	var out bytes.Buffer
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	err := encoder.Encode([]T(l))
	return out.Bytes(), err
}

func nullIfEmpty(s string) ([]byte, error) {
	if s == "" {
		return []byte("null"), nil
	}
	return json.Marshal(s)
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
