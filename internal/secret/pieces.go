package secret

import (
	"bytes"
	"slices"
)

// pieceKeys are those under which agent CLIs stream a text, a few characters to an event.
var pieceKeys = []string{"text", "partial_json", "thinking", "content", "text_delta"}

var deltaKeyEnd = []byte(`delta"`)

// pieces are the latest parts of such a text, still escaped. A secret may be split among them.
type pieces []place

// add takes the pieces from lines that start at offset in their file.
func (p *pieces) add(lines []byte, offset int64) {
	for line := range bytes.Lines(lines) {
		for _, s := range piecesOf(line) {
			*p = append(*p, place{offset + int64(s.from), bytes.Clone(line[s.from:s.to])})
		}
		offset += int64(len(line))
	}
}

// piecesOf looks at events with a key such as "delta" or "text_delta".
func piecesOf(line []byte) []span {
	if !bytes.Contains(line, deltaKeyEnd) {
		return nil
	}
	literals, _ := literalsOf(line)
	var spans []span
	isDelta := false
	for i, l := range literals {
		if !l.isKey {
			continue
		}
		key := line[l.from:l.to]
		isDelta = isDelta || bytes.HasSuffix(key, []byte("delta"))
		hasText := i+1 < len(literals) && !literals[i+1].isKey
		if hasText && slices.Contains(pieceKeys, string(key)) {
			spans = append(spans, literals[i+1].span)
		}
	}
	if !isDelta {
		return nil
	}
	return spans
}

// secrets returns the stars to write over what the joined pieces give away.
func (p *pieces) secrets(m Mask) []place {
	var joined []byte
	for _, piece := range *p {
		joined = append(joined, piece.data...)
	}
	spans := m.spans(joined)
	var stars []place
	start := 0
	for _, piece := range *p {
		end := start + len(piece.data)
		for len(spans) > 0 && spans[0].to <= start {
			spans = spans[1:]
		}
		for _, s := range spans {
			if s.from >= end {
				break
			}
			part := span{max(s.from, start), min(s.to, end)}
			stars = append(stars, place{piece.offset + int64(part.from-start), part.stars()})
		}
		start = end
	}
	return stars
}

// keepLast drops all pieces but those that hold the last so many bytes.
func (p *pieces) keepLast(length int) {
	first := len(*p)
	for first > 0 && length > 0 {
		first--
		length -= len((*p)[first].data)
	}
	*p = slices.Clone((*p)[first:])
}
