package drift

import (
	"fmt"
	"slices"
	"strings"
	"time"
)

// futileAfter is how many repairs in a row a path must have undone for the next to be called futile.
const futileAfter = 3

// Drift is a drift that led to a PUT.
type Drift struct {
	Time  time.Time `json:"time"`
	Paths []string  `json:"paths,omitempty"`
	// Repeats counts, for each of Paths, the repairs in a row that came before this one.
	Repeats []int `json:"repeats,omitempty"`
	// Until is when the paths, if they have stayed put, stop counting as repeated.
	Until time.Time `json:"until,omitzero"`
	// Rule would end the futile PUTs, if there are any. It is YAML, as for spec.rules.
	Rule string `json:"rule,omitempty"`
}

// Futile lists the paths that keep drifting although they are repaired each time. A nil Drift has none.
func (d *Drift) Futile(now time.Time) []string {
	var futile []string
	for i, repeats := range d.repeats(now) {
		if repeats >= futileAfter {
			futile = append(futile, d.Paths[i])
		}
	}
	return futile
}

func (d *Drift) repeats(now time.Time) []int {
	if d == nil || !now.Before(d.Until) {
		return nil
	}
	return d.Repeats
}

// forgiven starts the count afresh, since the request or the rules have changed.
func (d *Drift) forgiven() *Drift {
	if d == nil {
		return nil
	}
	return &Drift{Time: d.Time, Paths: d.Paths}
}

func (in *Input) nextDrift(paths []string) *Drift {
	// A day and a bit covers the writers that run daily, such as policy remediation.
	next := &Drift{Time: in.Now, Paths: paths, Repeats: make([]int, len(paths)), Until: in.Now.Add(max(25*time.Hour, 3*in.Period))}
	for i, repeats := range in.Record.LastDrift.repeats(in.Now) {
		if at := slices.Index(paths, in.Record.LastDrift.Paths[i]); at >= 0 {
			next.Repeats[at] = repeats + 1
		}
	}
	next.Rule = in.suggestRule(next.Futile(in.Now))
	return next
}

// suggestRule returns the rule that would end the PUTs for the paths, as one line of YAML, or "" if there is none.
func (in *Input) suggestRule(paths []string) string {
	return in.Request.Remedy(paths)
}

// Remedy returns the rules that would stop changes at the paths from counting as drift, as one line of YAML.
func (r *Request) Remedy(paths []string) string {
	var ignore, preserve []string
	for _, path := range paths {
		pattern := fmt.Sprintf("%q", anyIndex(path))
		endsInIndex := strings.HasSuffix(pattern, `/*"`)
		switch {
		case !endsInIndex && r.mask().Declares(path):
			preserve = append(preserve, "{path: "+pattern+", override: true}")
		case endsInIndex, strings.HasPrefix(strings.ToLower(path), "/tags/"):
			preserve = append(preserve, "{path: "+pattern+"}")
		default:
			ignore = append(ignore, pattern)
		}
	}
	var parts []string
	add := func(key string, list []string) {
		if len(list) > 0 {
			parts = append(parts, key+": ["+strings.Join(slices.Compact(slices.Sorted(slices.Values(list))), ", ")+"]")
		}
	}
	add("ignore", ignore)
	add("preserve", preserve)
	if len(parts) == 0 {
		return ""
	}
	return "{" + strings.Join(parts, ", ") + "}"
}

// anyIndex puts * for each array index in a path.
func anyIndex(path string) string {
	segments := strings.Split(path, "/")
	for i, segment := range segments {
		if i > 0 && segment != "" && strings.Trim(segment, "0123456789") == "" && !strings.EqualFold(segments[i-1], "tags") {
			segments[i] = "*"
		}
	}
	return strings.Join(segments, "/")
}
