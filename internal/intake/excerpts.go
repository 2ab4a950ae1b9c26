package intake

import (
	"context"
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
	long := map[run.Document]string{}
	room := run.MaxInlineInputs
	for _, input := range d.spec.Inputs {
		if _, done := d.spec.Excerpts[input.File.Path]; done {
			continue
		}
		content, err := d.folder.Get(input.File)
		if err != nil {
			return err
		}
		if len(content) <= room {
			room -= len(content)
		} else {
			long[input] = string(content)
		}
	}
	for input, content := range long {
		size := max(excerptRoom/len(long), minExcerpt)
		if err := d.keepExcerpt(input, excerpt.Of(content, size)); err != nil {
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
