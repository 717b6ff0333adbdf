package fingerprint

import (
	"bytes"
	"cmp"
	"encoding/json"
	"slices"
	"strconv"
	"strings"
)

// maxPadding is how many zeros a canonical number spells out before it takes an exponent.
const maxPadding = 20

// appendNumber appends the one spelling of a valid JSON number. It works on digits, so nothing is rounded.
func appendNumber(out, number []byte) []byte {
	if len(number) <= maxPadding && number[0] != '-' && !bytes.ContainsAny(number, ".eE") {
		return append(out, number...)
	}
	mantissa, power, hasPower := strings.Cut(strings.ToLower(string(number)), "e")
	exponent := 0
	if hasPower {
		parsed, err := strconv.ParseInt(power, 10, 30)
		if err != nil {
			return append(out, number...)
		}
		exponent = int(parsed)
	}
	mantissa, negative := strings.CutPrefix(mantissa, "-")
	whole, fraction, _ := strings.Cut(mantissa, ".")
	padded := strings.TrimLeft(whole+fraction, "0")
	digits := strings.TrimRight(padded, "0")
	exponent += len(padded) - len(digits) - len(fraction)

	if digits == "" {
		return append(out, '0')
	}
	if negative {
		out = append(out, '-')
	}
	switch point := len(digits) + exponent; {
	case exponent > maxPadding || point < -maxPadding:
		digits += "e" + strconv.Itoa(exponent)
	case exponent >= 0:
		digits += strings.Repeat("0", exponent)
	case point > 0:
		digits = digits[:point] + "." + digits[point:]
	default:
		digits = "0." + strings.Repeat("0", -point) + digits
	}
	return append(out, digits...)
}

// isARMID is strict, since a URL path such as /subscriptions/Premium must keep its case.
func isARMID(text []byte) bool {
	if len(text) == 0 || text[0] != '/' {
		return false
	}
	root, rest, _ := bytes.Cut(text[1:], []byte("/"))
	name, rest, _ := bytes.Cut(rest, []byte("/"))
	next, _, _ := bytes.Cut(rest, []byte("/"))
	switch {
	case equalFold(root, "subscriptions"):
		isGUID := len(name) == 36 && bytes.Count(name, []byte("-")) == 4
		return isGUID || equalFold(next, "resourcegroups") || equalFold(next, "providers")
	case equalFold(root, "providers"):
		return bytes.IndexByte(name, '.') > 0 && len(next) > 0
	}
	return false
}

// equalFold compares with an ASCII word. It is quick to say no, which is nearly always the answer.
func equalFold(text []byte, want string) bool {
	return len(text) == len(want) && text[0]|0x20 == want[0]|0x20 && bytes.EqualFold(text, []byte(want))
}

// scalarText gives a string, number or boolean as text, so that 5 and "5" compare equal.
func scalarText(value any) (string, bool) {
	switch v := value.(type) {
	case string:
		return v, true
	case json.Number:
		return string(appendNumber(nil, []byte(v))), true
	case bool:
		return strconv.FormatBool(v), true
	}
	return "", false
}

// atLeast compares two numbers, or two versions such as 1.31.2. Anything else has no order.
func atLeast(value, floor any) bool {
	a, b := ordinal(value), ordinal(floor)
	return a != nil && b != nil && slices.CompareFunc(a, b, cmp.Compare) >= 0
}

func ordinal(value any) []float64 {
	var parts []string
	switch v := value.(type) {
	case json.Number:
		parts = []string{string(v)}
	case string:
		parts = strings.Split(v, ".")
	}
	var numbers []float64
	for _, part := range parts {
		number, err := strconv.ParseFloat(part, 64)
		if err != nil {
			return nil
		}
		numbers = append(numbers, number)
	}
	return numbers
}
