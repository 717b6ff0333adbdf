package remedy

import (
	"fmt"
	"slices"

	"github.com/cespare/xxhash/v2"
)

const (
	unpaired = -1
	// maxLookalikes bounds the comparison of each with each, among changed elements that no name tells apart.
	maxLookalikes = 64
)

// pair returns, for each element of before, its index in after. Equal elements pair first, then those most alike under one name.
func pair(before, after []any) []int {
	equal, contents := map[uint64][]int{}, make([]content, len(after))
	for index, element := range after {
		contents[index] = contentOf(element)
		sum := contents[index].sum()
		equal[sum] = append(equal[sum], index)
	}
	partners, taken := slices.Repeat([]int{unpaired}, len(before)), make([]bool, len(after))
	for index, element := range before {
		if sum := contentOf(element).sum(); len(equal[sum]) > 0 {
			partners[index], equal[sum] = equal[sum][0], equal[sum][1:]
			taken[partners[index]] = true
		}
	}

	namesakes := map[string][]int{}
	for index, element := range after {
		if name := nameOf(element); !taken[index] && isContainer(element) {
			namesakes[name] = append(namesakes[name], index)
		}
	}
	for index, element := range before {
		candidates := namesakes[nameOf(element)]
		if partners[index] != unpaired || len(candidates) > maxLookalikes {
			continue
		}
		own, most := contentOf(element), 0
		if nameOf(element) != "" {
			most = -1 // The name is enough. Without one, elements that have nothing in common are different elements.
		}
		for _, candidate := range candidates {
			if shared := own.shared(contents[candidate]); !taken[candidate] && shared > most {
				partners[index], most = candidate, shared
			}
		}
		if partners[index] != unpaired {
			taken[partners[index]] = true
		}
	}
	return partners
}

// content holds a hash of each scalar in a value, with the keys that lead to it. It is sorted, and so blind to order.
type content []uint64

func contentOf(value any) content {
	c := content(nil).add(0, value)
	slices.Sort(c)
	return c
}

func (c content) add(keys uint64, value any) content {
	switch v := value.(type) {
	case map[string]any:
		for name, member := range v {
			c = c.add(xxhash.Sum64(fmt.Append(nil, keys, "/", name)), member)
		}
	case []any:
		for _, element := range v {
			c = c.add(keys, element)
		}
	default:
		c = append(c, xxhash.Sum64(fmt.Append(nil, keys, "=", v)))
	}
	return c
}

func (c content) sum() (sum uint64) {
	for _, hash := range c {
		sum += hash
	}
	return sum
}

func (c content) shared(other content) (count int) {
	for _, hash := range c {
		if _, found := slices.BinarySearch(other, hash); found {
			count++
		}
	}
	return count
}
