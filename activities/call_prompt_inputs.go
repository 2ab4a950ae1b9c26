package activities

import (
	"cmp"

	"github.com/synod/synod/internal/agent/prompt"
	"github.com/synod/synod/internal/run"
)

// addInputs gives each input whole if there is room for it, and otherwise its excerpt and a file.
func (c *call) addInputs(data *prompt.Data) error {
	room := run.MaxInlineInputs
	for _, document := range c.spec.Inputs {
		excerpt, hasExcerpt := c.spec.Excerpts[document.File.Path]
		content, err := c.folder.Get(cmp.Or(excerpt, document.File))
		if err != nil {
			return err
		}
		input := prompt.Text{Name: document.Name}
		switch {
		case hasExcerpt:
			input.Excerpt = string(content)
			input.File, err = c.copyToScratch(document.File)
		case len(content) <= room:
			input.Text = string(content)
			room -= len(content)
		default: // an earlier release has started the run
			input.File, err = c.copyToScratch(document.File)
		}
		if err != nil {
			return err
		}
		data.Inputs = append(data.Inputs, input)
	}
	return nil
}
