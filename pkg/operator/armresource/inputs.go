package armresource

import (
	"hash/maphash"
	"slices"

	"k8s.io/utils/lru"

	"github.com/putless/putless/pkg/api/v1alpha1"
	"github.com/putless/putless/pkg/operator/internal/expression"
)

// inputNames has the names of the inputs that each of expressionsOf reads. It ends before the first that is broken or too costly.
type inputNames [][]string

// Any object may ask what another one reads, and many times in a sync. So the answers are kept, by a hash of the expressions.
var (
	knownInputNames = lru.New(1024)
	expressionsSeed = maphash.MakeSeed()
)

// expressionsOf lists that of the name, then one for each of valuesFrom, and one for each export. It has "" where there is none.
// The operator compiles them in this order too, so both run out of budget at the same one.
func expressionsOf(spec *v1alpha1.ARMResourceSpec) []v1alpha1.Expression {
	texts := make([]v1alpha1.Expression, 1, 1+len(spec.ValuesFrom)+len(spec.Exports))
	if spec.NameFrom != nil {
		texts[0] = spec.NameFrom.Expression
	}
	for i := range spec.ValuesFrom {
		texts = append(texts, spec.ValuesFrom[i].Expression)
	}
	for i := range spec.Exports {
		texts = append(texts, spec.Exports[i].Expression)
	}
	return texts
}

func inputNamesOf(spec *v1alpha1.ARMResourceSpec) (names inputNames) {
	if len(spec.Inputs) == 0 {
		return nil
	}
	texts := expressionsOf(spec)
	var hash maphash.Hash
	hash.SetSeed(expressionsSeed)
	for _, text := range texts {
		maphash.WriteComparable(&hash, text)
	}
	if known, ok := knownInputNames.Get(hash.Sum64()); ok {
		return known.(inputNames)
	}
	var budget expression.Budget
	for _, text := range texts {
		var read []string
		if text != "" {
			program, err := budget.Compile(string(text))
			if err != nil {
				break
			}
			read = program.Inputs()
		}
		names = append(names, read)
	}
	knownInputNames.Add(hash.Sum64(), names)
	return names
}

// reads takes a position in expressionsOf. An expression that is not compiled counts as reading every input,
// since Azure may still hold what it gave before its edit.
func (names inputNames) reads(position int, input string) bool {
	return position >= len(names) || slices.Contains(names[position], input)
}

// inputsOf returns the inputs that any of the expressions at these positions reads.
func inputsOf(spec *v1alpha1.ARMResourceSpec, positions ...int) (read []Reference) {
	names := inputNamesOf(spec)
	for i, in := range spec.Inputs {
		if slices.ContainsFunc(positions, func(position int) bool { return names.reads(position, in.Name) }) {
			read = append(read, Reference{in, i})
		}
	}
	return read
}
