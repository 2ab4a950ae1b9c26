package grouping

import (
	"cmp"
	"maps"
	"math"
	"regexp"
	"slices"
	"strings"

	"github.com/kljensen/snowball/english"
)

var (
	word = regexp.MustCompile(`[\pL\pN_]+`)
	// wordPart splits camelCase and snake_case, and takes scripts without spaces a character at a time.
	wordPart = regexp.MustCompile(`\p{Lu}?\p{Ll}+|\p{Lu}+|\pN+|\p{Lo}`)
)

// terms returns the stems of a text. An identifier counts whole and in its parts.
func terms(text string) []string {
	set := map[string]bool{}
	for _, w := range word.FindAllString(text, -1) {
		for _, part := range append(wordPart.FindAllString(w, -1), w) {
			part = strings.ToLower(part)
			if len(part) > 1 && !english.IsStopWord(part) {
				set[english.Stem(part, false)] = true
			}
		}
	}
	return slices.Sorted(maps.Keys(set))
}

// vector has unit length, and its terms are sorted.
type vector []weightedTerm

type weightedTerm struct {
	term   string
	weight float64
}

// vectors weighs each term by how few of these texts have it.
func vectors(texts []string) []vector {
	bags := make([][]string, len(texts))
	frequency := map[string]int{}
	for i, text := range texts {
		bags[i] = terms(text)
		for _, term := range bags[i] {
			frequency[term]++
		}
	}
	result := make([]vector, len(texts))
	for i, bag := range bags {
		var squares float64
		for _, term := range bag {
			weight := 1 + math.Log(float64(1+len(texts))/float64(1+frequency[term]))
			result[i] = append(result[i], weightedTerm{term, weight})
			squares += weight * weight
		}
		for j := range result[i] {
			result[i][j].weight /= math.Sqrt(squares)
		}
	}
	return result
}

func (a vector) cosine(b vector) float64 {
	var sum float64
	for len(a) > 0 && len(b) > 0 {
		order := cmp.Compare(a[0].term, b[0].term)
		if order == 0 {
			sum += a[0].weight * b[0].weight
		}
		if order <= 0 {
			a = a[1:]
		}
		if order >= 0 {
			b = b[1:]
		}
	}
	return sum
}

// Similarity is the overlap of two texts' words, from 0 to 1.
func Similarity(a, b string) float64 {
	vocabulary := Vocabulary{}
	return vocabulary.Bag(a).Similarity(vocabulary.Bag(b))
}

// Vocabulary numbers the terms of texts, so that each text is stemmed once however often it is compared.
type Vocabulary map[string]int

// Bag is the terms of a text, as the sorted numbers of one Vocabulary.
type Bag []int

// Bag adds the text's terms to the vocabulary.
func (v Vocabulary) Bag(text string) Bag {
	var bag Bag
	for _, term := range terms(text) {
		if _, known := v[term]; !known {
			v[term] = len(v)
		}
		bag = append(bag, v[term])
	}
	slices.Sort(bag)
	return bag
}

// ownWeight is the square of what vectors gives a term that one of two texts has. A term of both gets 1.
var ownWeight = math.Pow(1+math.Log(1.5), 2)

// Similarity is the cosine that vectors would give the two texts alone.
func (a Bag) Similarity(b Bag) float64 {
	common := 0
	for i, j := 0, 0; i < len(a) && j < len(b); {
		switch {
		case a[i] < b[j]:
			i++
		case a[i] > b[j]:
			j++
		default:
			common, i, j = common+1, i+1, j+1
		}
	}
	if common == 0 {
		return 0
	}
	squares := func(bag Bag) float64 { return float64(common) + ownWeight*float64(len(bag)-common) }
	return float64(common) / math.Sqrt(squares(a)*squares(b))
}

// Divide returns the terms of a text that another text has too, and the rest.
func Divide(text, other string) (shared, own []string) {
	others := terms(other)
	for _, term := range terms(text) {
		if slices.Contains(others, term) {
			shared = append(shared, term)
		} else {
			own = append(own, term)
		}
	}
	return shared, own
}

// Overlap is the share of terms that two lists have in common, from 0 to 1.
func Overlap(a, b []string) float64 {
	common := 0
	for _, term := range a {
		if slices.Contains(b, term) {
			common++
		}
	}
	if common == 0 {
		return 0
	}
	return float64(common) / math.Sqrt(float64(len(a)*len(b)))
}
