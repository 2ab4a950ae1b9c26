// Package report writes a run for people and for other programs.
package report

import (
	"errors"
	"fmt"

	"github.com/synod/synod/internal/agent/answer"
	"github.com/synod/synod/internal/fault"
	"github.com/synod/synod/internal/run/record"
	"github.com/synod/synod/internal/store"
)

// Format is a way of writing a report.
type Format string

// The formats.
const (
	Markdown Format = "md"
	JSON     Format = "json"
	HTML     Format = "html"
	SARIF    Format = "sarif"
)

// Render writes the run in one format.
func Render(r *record.Record, format Format) ([]byte, error) {
	return RenderFiltered(r, format, Filter{})
}

// RenderFiltered writes the run with only the findings that pass a filter, and says how many it hides.
func RenderFiltered(r *record.Record, format Format, filter Filter) ([]byte, error) {
	s := filter.apply(r)
	switch format {
	case Markdown:
		return []byte(s.markdown()), nil
	case JSON:
		return validJSON(s)
	case HTML:
		return s.html()
	case SARIF:
		return sarifLog(s)
	default:
		return nil, fault.Usage("there is no format %q", format).Next("choose %s, %s, %s or %s", Markdown, JSON, HTML, SARIF)
	}
}

// filteredRecord is a record with one more key.
type filteredRecord struct {
	*record.Record
	Filter Filtered `json:"filter,omitzero"`
}

func validJSON(s selection) ([]byte, error) {
	data, err := store.Encode(filteredRecord{s.Record, s.filtered})
	if err != nil {
		return nil, err
	}
	if err := answer.Validate(JSONSchema(), data); err != nil {
		return nil, fmt.Errorf("the record of run %s does not fit its schema: %w", s.ID, err)
	}
	return data, nil
}

// File is the path of the report that Save writes in a format.
func File(folder store.Folder, format Format) string { return folder.Path("report." + string(format)) }

// Save puts the reports for people beside run.json.
func Save(folder store.Folder, r *record.Record) error {
	var failures error
	for _, format := range []Format{Markdown, HTML} {
		data, err := Render(r, format)
		if err == nil {
			err = store.Write(File(folder, format), data)
		}
		failures = errors.Join(failures, err)
	}
	return failures
}
