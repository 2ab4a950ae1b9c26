package run

// Field is a value that a task type adds to a finding or to an answer.
type Field struct {
	Name     string     `json:"name"`
	Title    string     `json:"title"`
	Text     string     `json:"text,omitempty"`
	Items    []string   `json:"items,omitempty"`
	Evidence []Evidence `json:"evidence,omitempty"`
}

// WithoutExcerpts is the field as it goes into a prompt: with the quotes that check out, and no more.
func (f Field) WithoutExcerpts() Field {
	f.Evidence = WithoutExcerpts(f.Evidence)
	return f
}

// Fields are the additions to one finding or answer.
type Fields []Field

// Text returns the text of the named field.
func (f Fields) Text(name string) string {
	for _, field := range f {
		if field.Name == name {
			return field.Text
		}
	}
	return ""
}

// FieldKind is the shape of a field's value.
type FieldKind string

// The kinds of field.
const (
	FieldText     FieldKind = "text"
	FieldList     FieldKind = "list"
	FieldChoice   FieldKind = "choice"
	FieldEvidence FieldKind = "evidence"
)

// FieldSpec declares a value that a task type adds to the answer's schema.
type FieldSpec struct {
	Name        string    `json:"name" toml:"name"`
	Title       string    `json:"title" toml:"title"`
	Kind        FieldKind `json:"kind" toml:"kind"`
	Description string    `json:"description" toml:"description"`
	// Choices are listed best first.
	Choices []string `json:"choices,omitempty" toml:"choices"`
}
