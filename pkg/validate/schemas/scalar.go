package schemas

import (
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"unicode/utf8"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/putless/putless/pkg/internal/textutil"
	"github.com/putless/putless/pkg/rules/biceptypes"
)

const (
	aText    = "text"
	aNumber  = "a number"
	aBoolean = "true or false"
	aList    = "a list"
	anObject = "an object"
)

var kindNames = map[biceptypes.Kind]string{
	biceptypes.String: aText, biceptypes.Literal: aText, biceptypes.Number: aNumber, biceptypes.Boolean: aBoolean,
	biceptypes.Array: aList, biceptypes.Object: anObject, biceptypes.Discriminated: anObject,
}

// kindOf is "" for a value that may be of any kind.
func kindOf(value any) string {
	switch value := value.(type) {
	case string:
		return aText
	case json.Number:
		return aNumber
	case bool:
		return aBoolean
	case []any:
		return aList
	case map[string]any:
		return anObject
	case Filled:
		if value.IsText {
			return aText
		}
	}
	return ""
}

// scalar also takes a list or an object that stands where another kind should.
func (c *checker) scalar(t *biceptypes.Type, value any, at jsontext.Pointer) {
	want, got := kindNames[t.Kind], kindOf(value)
	text, isText := value.(string)
	switch number, isNumber := value.(json.Number); {
	case want == "" || got == "":
	case want != got:
		c.wrongKind(t, value, at)
	case isText && t.Kind == biceptypes.Literal:
		c.choice([]string{t.Value}, false, text, at)
	case isText:
		c.within(t.MinLength, t.MaxLength, float64(utf8.RuneCountInString(text)), at, " characters")
		if pattern := compiled(t.Pattern); pattern != nil && !pattern.MatchString(text) {
			c.report(false, at, "it must match %s", t.Pattern)
		}
	case isNumber:
		amount, _ := number.Float64() // One that is out of range is infinite.
		c.within(t.MinValue, t.MaxValue, amount, at, "")
	}
}

// wrongKind is sure only where no provider would convert the value, as most do between a number and its text.
func (c *checker) wrongKind(t *biceptypes.Type, value any, at jsontext.Pointer) {
	want, got := kindNames[t.Kind], kindOf(value)
	message := fmt.Sprintf("it must be %s, and is %s", want, got)
	text, isText := value.(string)
	_, isFilled := value.(Filled)
	_, notNumber := strconv.ParseFloat(text, 64)
	switch isScalar := want == aNumber || want == aBoolean; {
	case want == aText && (got == aNumber || got == aBoolean):
		c.report(false, at, "%s. Put it in quotes", message)
	case isText && (want == aNumber && notNumber == nil || want == aBoolean && slices.Contains([]string{"true", "false"}, strings.ToLower(text))):
		c.report(false, at, "%s. Take the quotes away", message)
	case isFilled:
		c.report(!isScalar, at, "%s, as every value of a Secret or a ConfigMap is. An expression can convert it", message)
	default:
		// The schemas have an object with no members for a value of any kind, too.
		c.report(t.Kind != biceptypes.Object || len(t.Properties) > 0 || t.Values != nil, at, "%s", message)
	}
}

func (c *checker) within(least, most *float64, amount float64, at jsontext.Pointer, unit string) {
	verb := map[bool]string{true: "be", false: "have"}[unit == ""]
	if least != nil && amount < *least {
		c.report(false, at, "it must %s at least %v%s", verb, strconv.FormatFloat(*least, 'f', -1, 64), unit)
	} else if most != nil && amount > *most {
		c.report(false, at, "it must %s at most %v%s", verb, strconv.FormatFloat(*most, 'f', -1, 64), unit)
	}
}

// choice only warns if the list is open, since Azure adds to such a list within an api-version.
func (c *checker) choice(texts []string, open bool, text string, at jsontext.Pointer) {
	if slices.ContainsFunc(texts, func(other string) bool { return strings.EqualFold(other, text) }) {
		return
	}
	message := "it must be " + oneOf(texts)
	if open {
		message = "the schema does not list this value. It expects " + oneOf(texts)
	}
	if nearest := textutil.Nearest(text, texts); nearest != "" && len(texts) > 1 {
		message += fmt.Sprintf(". Did you mean %s?", nearest)
	}
	c.report(!open, at, "%s", message)
}

// maxChoices keeps the hundreds of sizes of a machine out of a message.
const maxChoices = 12

func oneOf(texts []string) string {
	switch {
	case len(texts) == 1:
		return texts[0]
	case len(texts) > maxChoices:
		return fmt.Sprintf("one of %s, and %d more", strings.Join(texts[:maxChoices], ", "), len(texts)-maxChoices)
	}
	return "one of " + strings.Join(texts, ", ")
}

var patterns sync.Map

// compiled is nil for no pattern, and for one with a lookahead or anything else that Go does not have.
func compiled(pattern string) *regexp.Regexp {
	if pattern == "" {
		return nil
	}
	known, ok := patterns.Load(pattern)
	if !ok {
		known, _ = regexp.Compile(pattern)
		patterns.Store(pattern, known)
	}
	return known.(*regexp.Regexp)
}
