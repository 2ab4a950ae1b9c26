package styled

import (
	"fmt"
	"path"
	"strings"
	"sync"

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

// foundLexers keeps each answer of lexerFor, since a search tries every lexer's patterns.
var foundLexers sync.Map

// lexerFor is nil for a language or a file's name that no lexer knows.
func lexerFor(name string) chroma.Lexer {
	if name == "" {
		return nil
	}
	found, known := foundLexers.Load(name)
	if !known {
		found = lexers.Get(name)
		foundLexers.Store(name, found)
	}
	lexer, _ := found.(chroma.Lexer)
	return lexer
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
	var rows []Row
	for _, line := range highlight(code, lexerFor(language)) {
		rows = append(rows, beside(Row{Faint.Of("│ ")}, line, width)...)
	}
	return rows
}

// Listing is a stretch of a file.
type Listing struct {
	Path  string
	Lines []string
	// First is the number of the first line, or 0 if that is unknown. The lines from From to To are marked.
	First, From, To int
}

// Rows has the lines with their numbers, highlighted as the file's name suggests.
func (l Listing) Rows(width int) []Row {
	digits := len(fmt.Sprint(l.First + len(l.Lines) - 1))
	code := strings.Join(dedented(l.Lines), "\n")
	var rows []Row
	for i, line := range highlight(code, lexerFor(l.kind())) {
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

// kind is a name that all files of one language share, where the extension tells that.
func (l Listing) kind() string {
	if extension := path.Ext(l.Path); extension != "" {
		return "file" + extension
	}
	return path.Base(l.Path)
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
