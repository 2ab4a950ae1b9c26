package activities

import (
	"cmp"
	"io"
	"path/filepath"

	"github.com/synod/synod/internal/agent/prompt"
	"github.com/synod/synod/internal/run"
	"github.com/synod/synod/internal/store"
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

// copyToScratch copies a frozen file into the seat's scratch folder, where its agent may read.
func (c *call) copyToScratch(ref run.Ref) (string, error) {
	path := filepath.Join(c.scratch(), filepath.Base(ref.Path))
	return path, store.WriteStream(path, func(to io.Writer) error { return c.folder.Copy(to, ref) })
}
