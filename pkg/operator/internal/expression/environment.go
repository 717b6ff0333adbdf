package expression

import (
	"fmt"
	"net/url"
	"slices"
	"strings"
	"sync"

	"github.com/google/cel-go/cel"
	"github.com/google/cel-go/common/env"
	"github.com/google/cel-go/common/overloads"
	"github.com/google/cel-go/common/types"
	"github.com/google/cel-go/common/types/ref"
	"github.com/google/cel-go/ext"
	"github.com/google/uuid"
)

// environment is built on first use, so that a process with no expression pays nothing.
// The libraries' versions are fixed, since a result that changed with an upgrade would cost a PUT.
var environment = sync.OnceValues(func() (*cel.Env, error) {
	base, err := cel.NewCustomEnv(
		cel.StdLib(cel.StdLibSubset(standardSubset())),
		cel.OptionalTypes(cel.OptionalTypesVersion(0)),
		ext.Strings(ext.StringsVersion(4), ext.StringsMaxPrecision(100)),
		ext.Encoders(ext.EncodersVersion(0)),
		cel.ParserRecursionLimit(maxDepth),
		cel.CrossTypeNumericComparisons(true),
		cel.CustomTypeAdapter(jsonAdapter{}),
		cel.Variable(Self, cel.MapType(cel.StringType, cel.StringType)),
		cel.Variable(Inputs, cel.MapType(cel.StringType, cel.DynType)),
		cel.Variable(Resource, cel.DynType),
		cel.Variable(Reply, cel.DynType),
		guidFunction(),
		cel.Function("urlEncode", cel.Overload("urlEncode_string", []*cel.Type{cel.StringType}, cel.StringType, cel.UnaryBinding(urlEncode))),
	)
	if err != nil {
		return nil, err
	}
	guards, err := guardedFunctions(base)
	if err != nil {
		return nil, err
	}
	return base.Extend(slices.Concat(guards, boundedMacros(), limitedComparisons())...)
})

// standardSubset leaves out regular expressions, which can run for minutes before their cost is counted.
// It also leaves out time zones, since what a zone's name means depends on the host.
func standardSubset() *env.LibrarySubset {
	subset := env.NewLibrarySubset().AddExcludedFunctions(env.NewFunction(overloads.Matches))
	for function, withZone := range map[string]string{
		overloads.TimeGetFullYear:     overloads.TimestampToYearWithTz,
		overloads.TimeGetMonth:        overloads.TimestampToMonthWithTz,
		overloads.TimeGetDayOfYear:    overloads.TimestampToDayOfYearWithTz,
		overloads.TimeGetDayOfMonth:   overloads.TimestampToDayOfMonthZeroBasedWithTz,
		overloads.TimeGetDate:         overloads.TimestampToDayOfMonthOneBasedWithTz,
		overloads.TimeGetDayOfWeek:    overloads.TimestampToDayOfWeekWithTz,
		overloads.TimeGetHours:        overloads.TimestampToHoursWithTz,
		overloads.TimeGetMinutes:      overloads.TimestampToMinutesWithTz,
		overloads.TimeGetSeconds:      overloads.TimestampToSecondsWithTz,
		overloads.TimeGetMilliseconds: overloads.TimestampToMillisecondsWithTz,
	} {
		subset.AddExcludedFunctions(env.NewFunction(function, &env.Overload{ID: withZone}))
	}
	return subset
}

const maxGUIDArguments = 8

// guidFunction gives what guid() gives in Bicep and ARM templates, so that a role assignment made by either keeps its name.
func guidFunction() cel.EnvOption {
	namespace := uuid.MustParse("11fb06fb-712d-4ddd-98c7-e71bbd588830")
	guid := cel.FunctionBinding(func(args ...ref.Val) ref.Val {
		parts := make([]string, len(args))
		for i, arg := range args {
			parts[i] = textOf(arg)
		}
		return types.String(uuid.NewSHA1(namespace, []byte(strings.Join(parts, "-"))).String())
	})
	var arities []cel.FunctionOpt
	for n := 1; n <= maxGUIDArguments; n++ {
		arities = append(arities, cel.Overload(fmt.Sprint("guid_", n), slices.Repeat([]*cel.Type{cel.StringType}, n), cel.StringType, guid))
	}
	return cel.Function("guid", arities...)
}

// urlEncode spells a space as %20, which unlike + holds in every part of a URL.
func urlEncode(text ref.Val) ref.Val {
	return types.String(strings.ReplaceAll(url.QueryEscape(textOf(text)), "+", "%20"))
}

// textOf returns "" for anything but a string.
func textOf(value ref.Val) string {
	text, _ := value.(types.String)
	return string(text)
}
