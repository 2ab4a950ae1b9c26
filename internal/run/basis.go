package run

// Basis says on what ground a voter refutes a finding. A vote may leave it out, which means BasisFalse.
type Basis string

// The bases of a refutation.
const (
	// BasisFalse means that the code does not do what the finding says.
	BasisFalse Basis = "false"
	// BasisPreExisting means that the fault is there, and was there before the change.
	BasisPreExisting Basis = "pre-existing"
	// BasisHarmless means that the code does what the finding says, and nothing goes wrong because of it.
	BasisHarmless Basis = "harmless"
	// BasisIntended means that the code does what the finding says, on purpose.
	BasisIntended Basis = "intended"
)

// Bases lists them all.
var Bases = []Basis{BasisFalse, BasisPreExisting, BasisHarmless, BasisIntended}

// GrantsFact reports whether a voter who refutes on this basis agrees that the finding is true.
func (b Basis) GrantsFact() bool {
	return b == BasisPreExisting || b == BasisHarmless || b == BasisIntended
}

// Aside says why a finding that nobody denies is listed apart. It is empty for all others.
type Aside string

// The reasons to list a true finding apart.
const (
	// AsidePreExisting means that it is true, but not this change's.
	AsidePreExisting Aside = "pre-existing"
	// AsideMinor means that it is true, but harmless or intended.
	AsideMinor Aside = "minor"
)

// Asides lists them in the order of a report.
var Asides = []Aside{AsidePreExisting, AsideMinor}
