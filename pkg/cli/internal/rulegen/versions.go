package rulegen

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"
)

var datedVersion = regexp.MustCompile(`^\d{4}-\d\d-\d\d(-[A-Za-z]+)?$`)

// newestVersion prefers any stable api-version to a preview. It is empty if the type has none.
func (r *resource) newestVersion() string {
	var stable, newest string
	for _, version := range r.apiVersions {
		if newest = max(newest, version); len(version) == len(time.DateOnly) {
			stable = max(stable, version)
		}
	}
	return cmp.Or(stable, newest)
}

// versionsOtherThan returns patterns for the rest of the type's api-versions, or nil if there is none or none is excluded.
// Versions yet to come are taken to be like the newest.
func (r *resource) versionsOtherThan(excluded []string) []string {
	if len(excluded) == 0 || len(r.apiVersions) == 0 {
		return nil
	}
	lastExcluded, newest := slices.Max(excluded), slices.Max(r.apiVersions)
	var patterns []string
	for _, version := range r.apiVersions {
		year := version[:len("2006")]
		switch {
		case slices.Contains(excluded, version):
		case slices.ContainsFunc(excluded, func(v string) bool { return strings.HasPrefix(v, year) }):
			patterns = append(patterns, version)
		case version < lastExcluded:
			patterns = append(patterns, year+"-*")
		}
	}
	if newest > lastExcluded {
		patterns = append(patterns, yearsAfter(lastExcluded)...)
	}
	slices.Sort(patterns)
	return slices.Compact(patterns)
}

// yearsAfter returns patterns for the rest of an api-version's decade, and for the next two.
func yearsAfter(version string) []string {
	var patterns []string
	year, _ := strconv.Atoi(version[:len("2006")])
	for year++; year%10 != 0; year++ {
		patterns = append(patterns, fmt.Sprintf("%d-*", year))
	}
	return append(patterns, fmt.Sprintf("%d*", year/10), fmt.Sprintf("%d*", year/10+1))
}
