package report

import (
	"strings"
)

// document collects the blocks of a Markdown page.
type document struct {
	blocks []string
	medium medium
}

func (d *document) add(blocks ...string) {
	for _, block := range blocks {
		if block != "" {
			d.blocks = append(d.blocks, block)
		}
	}
}

// section adds a heading, unless there is nothing to put under it.
func (d *document) section(title, body string) {
	if body != "" {
		d.add("## "+title, body)
	}
}

// list adds a lead-in, unless there are no items to put under it.
func (d *document) list(lead, items string) {
	if items != "" {
		d.add(lead, items)
	}
}

func (d *document) String() string { return strings.Join(d.blocks, "\n\n") + "\n" }

func bullets[T any](items []T, line func(T) string) string {
	lines := make([]string, len(items))
	for i, item := range items {
		lines[i] = "- " + line(item)
	}
	return strings.Join(lines, "\n")
}

func table[T any](header []string, items []T, cells func(T) []string) string {
	if len(items) == 0 {
		return ""
	}
	row := func(cells []string) string { return "| " + strings.Join(cells, " | ") + " |" }
	lines := []string{row(header), strings.Repeat("|---", len(header)) + "|"}
	for _, item := range items {
		values := cells(item)
		for i := range values {
			values[i] = cell(values[i])
		}
		lines = append(lines, row(values))
	}
	return strings.Join(lines, "\n")
}
