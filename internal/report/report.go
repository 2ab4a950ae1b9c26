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
	switch format {
	case Markdown:
		return []byte(markdown(r)), nil
	case JSON:
		return validJSON(r)
	case HTML:
		return html(r)
	case SARIF:
		return sarifLog(r)
	default:
		return nil, fault.Usage("there is no format %q", format).Next("choose %s, %s, %s or %s", Markdown, JSON, HTML, SARIF)
	}
}

func validJSON(r *record.Record) ([]byte, error) {
	data, err := store.Encode(r)
	if err != nil {
		return nil, err
	}
	if err := answer.Validate(JSONSchema(), data); err != nil {
		return nil, fmt.Errorf("the record of run %s does not fit its schema: %w", r.ID, err)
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
