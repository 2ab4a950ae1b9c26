package styled

import (
	"fmt"
	"path"
	"strings"

	"github.com/alecthomas/chroma/v2"
	"github.com/alecthomas/chroma/v2/lexers"

	"github.com/synod/synod/internal/text"
)

// maxHighlighted bounds the time that a lexer can take. Longer code is shown plain.
const maxHighlighted = 64 << 10

// tokenStyles is looked up by a token's type, then by its sub-category, then by its category.
var tokenStyles = map[chroma.TokenType]Style{
	chroma.Keyword:           {Colour: Magenta},
	chroma.KeywordType:       {Colour: Cyan},
	chroma.NameBuiltin:       {Colour: Cyan},
	chroma.NameVariable:      {Colour: Cyan},
	chroma.NameFunction:      {Colour: Blue},
	chroma.NameClass:         {Colour: Blue},
	chroma.NameTag:           {Colour: Blue},
	chroma.LiteralString:     {Colour: Green},
	chroma.LiteralNumber:     {Colour: Yellow},
	chroma.Comment:           Faint,
	chroma.CommentPreproc:    {Colour: Magenta},
	chroma.GenericInserted:   {Colour: Green},
	chroma.GenericDeleted:    {Colour: Red},
	chroma.GenericHeading:    Bold,
	chroma.GenericSubheading: Faint,
}

func styleOf(token chroma.TokenType) Style {
	for _, kind := range []chroma.TokenType{token, token.SubCategory(), token.Category()} {
		if style, known := tokenStyles[kind]; known {
			return style
		}
	}
	return Plain
}

// highlight has a row for each line of the code. The lexer may be nil.
func highlight(code string, lexer chroma.Lexer) []Row {
	code = strings.TrimSuffix(text.Safe(code), "\n") + "\n"
	rows := []Row{nil}
	for _, token := range tokensOf(code, lexer) {
		for i, piece := range strings.Split(token.Value, "\n") {
			if i > 0 {
				rows = append(rows, nil)
			}
			span := Span{strings.ReplaceAll(piece, "\t", "    "), styleOf(token.Type)}
			rows[len(rows)-1] = append(rows[len(rows)-1], span)
		}
	}
	return rows[:len(rows)-1]
}

// tokensOf takes a lexer's tokens only if they add up to the code, so that no lexer can drop a part of it.
func tokensOf(code string, lexer chroma.Lexer) []chroma.Token {
	plain := []chroma.Token{{Type: chroma.Text, Value: code}}
	if lexer == nil || len(code) > maxHighlighted {
		return plain
	}
	tokens, err := chroma.Tokenise(lexer, nil, code)
	if err != nil || chroma.Stringify(tokens...) != code {
		return plain
	}
	return tokens
}

// beside puts a line of code next to its gutter. What does not fit goes on in rows that are marked as continued.
func beside(gutter, line Row, width int) []Row {
	var rows []Row
	continued := Row{Spaces(gutter.Width() - 2), Faint.Of("↪ ")}
	for _, part := range line.split(max(width-gutter.Width(), minWidth)) {
		rows = append(rows, append(joined(gutter), part...))
		gutter = continued
	}
	return rows
}

// Code is a block of code, highlighted if the language is a known one.
func Code(width int, language, code string) []Row {
	var lexer chroma.Lexer
	if language != "" {
		lexer = lexers.Get(language)
	}
	var rows []Row
	for _, line := range highlight(code, lexer) {
		rows = append(rows, beside(Row{Faint.Of("│ ")}, line, width)...)
	}
	return rows
}

// Listing is a stretch of a file.
type Listing struct {
	Path  string
	Lines []string
	// First is the number of the first line, or 0 if that is unknown. The lines From and To, and those between, are marked.
	First, From, To int
}

// Rows has the lines with their numbers, highlighted as the file's name suggests.
func (l Listing) Rows(width int) []Row {
	digits := len(fmt.Sprint(l.First + len(l.Lines) - 1))
	code := strings.Join(dedented(l.Lines), "\n")
	var rows []Row
	for i, line := range highlight(code, lexers.Match(path.Base(l.Path))) {
		number := l.First + i
		gutter := Row{Faint.Of(fmt.Sprintf("%*d │ ", digits, number))}
		switch {
		case l.First == 0:
			gutter = Row{Faint.Of("│ ")}
		case l.From <= number && number <= l.To:
			gutter = Row{Style{Colour: Yellow}.Of(fmt.Sprintf("%*d ┃ ", digits, number))}
		}
		rows = append(rows, beside(gutter, line, width)...)
	}
	return rows
}

// dedented drops the indentation that all lines share.
func dedented(lines []string) []string {
	shared, found := "", false
	for _, line := range lines {
		code := strings.TrimLeft(line, " \t")
		if code != "" && !found {
			shared, found = line[:len(line)-len(code)], true
		}
		for code != "" && !strings.HasPrefix(line, shared) {
			shared = shared[:len(shared)-1]
		}
	}
	bare := make([]string, len(lines))
	for i, line := range lines {
		bare[i] = strings.TrimPrefix(line, shared)
	}
	return bare
}
