package intake

import (
	"context"
	"io"
	"strings"

	"github.com/synod/synod/internal/excerpt"
	"github.com/synod/synod/internal/run"
)

// The long inputs of a run share excerptRoom, but each gets minExcerpt.
const (
	excerptRoom = 48 << 10
	minExcerpt  = 4 << 10
)

// excerptInputs gives an excerpt to each input that will not fit in a prompt. It is made once, and not for each call.
func (d *draft) excerptInputs(context.Context) error {
	long := map[run.Document]*io.SectionReader{}
	room := int64(run.MaxInlineInputs)
	for _, input := range d.spec.Inputs {
		if _, done := d.spec.Excerpts[input.File.Path]; done {
			continue
		}
		content, done, err := d.folder.Open(input.File)
		if err != nil {
			return err
		}
		defer done()
		if content.Size() <= room {
			room -= content.Size()
		} else {
			long[input] = content
		}
	}
	for input, content := range long {
		short, err := excerpt.OfFile(content, max(excerptRoom/len(long), minExcerpt))
		if err != nil {
			return err
		}
		if err := d.keepExcerpt(input, short); err != nil {
			return err
		}
	}
	return nil
}

func (d *draft) keepExcerpt(input run.Document, content string) (err error) {
	if d.spec.Excerpts == nil {
		d.spec.Excerpts = map[string]run.Ref{}
	}
	path := strings.TrimSuffix(input.File.Path, ".txt") + ".excerpt.txt"
	d.spec.Excerpts[input.File.Path], err = d.folder.Put(path, []byte(content))
	return err
}
