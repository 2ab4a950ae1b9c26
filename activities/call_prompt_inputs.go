package activities

import (
	"cmp"
	"errors"
	"io"
	"os"
	"path/filepath"

	"github.com/synod/synod/internal/agent/prompt"
	"github.com/synod/synod/internal/run"
	"github.com/synod/synod/internal/run/frozen"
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
	path := filepath.Join(c.scratch(), copyName(ref))
	return path, store.WriteStream(path, func(to io.Writer) error { return c.folder.Copy(to, ref) })
}

func copyName(ref run.Ref) string { return filepath.Base(ref.Path) }

// removeInputCopies frees the room of the seats' copies of the long inputs. Any later call makes its own.
func removeInputCopies(folder store.Folder, spec *frozen.Spec) (err error) {
	scratch := folder.Local(store.ScratchDir)
	seats, _ := os.ReadDir(scratch) // a run that has made no call has none
	for _, input := range spec.Inputs {
		_, long := spec.Excerpts[input.File.Path]
		for _, seat := range seats {
			if long && seat.IsDir() { // an agent may have left a link in its folder's place
				err = errors.Join(err, store.RemoveAll(filepath.Join(scratch, seat.Name(), copyName(input.File))))
			}
		}
	}
	return err
}
