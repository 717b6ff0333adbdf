package reconciler

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/putless/putless/pkg/drift"
)

const (
	reasonNotApplied = "NotApplied"
	reasonNotShown   = "NotShown"
)

// unmetNote says where Azure is not as declared after the last PUT, and what to do. The reason is "" if it is.
func unmetNote(record drift.Record) (reason, note string) {
	var kept, unshown, lingering, sentences []string
	for _, known := range record.Known {
		path := known.Shown()
		if known.Near != "" {
			path += fmt.Sprintf(" (did you mean %s?)", known.Near)
		}
		if known.NotApplied {
			kept = append(kept, path)
		} else if known.NotShown {
			unshown = append(unshown, path)
		}
	}
	for _, remnant := range record.Lingering {
		lingering = append(lingering, remnant.Shown())
	}
	say := func(why string, paths []string, format string) {
		if len(paths) > 0 {
			reason = cmp.Or(reason, why)
			sentences = append(sentences, fmt.Sprintf(format, shorten(listPaths(slices.Compact(paths)), maxNoteBytes/3)))
		}
	}
	say(reasonNotApplied, kept, "Azure accepted the PUT, but kept the old value at %s")
	say(reasonNotApplied, lingering, "Azure still has a value at %s, although the body no longer sets one. "+
		"To change it, declare the value that you want, such as false or an empty list, or remove it in Azure. To accept it, declare it again")
	say(reasonNotShown, unshown, "Azure accepted the PUT, but does not show the declared value at %s. "+
		"Check the spelling and the api-version, and declare the value as Azure shows it. If no GET returns it, add a writeOnly rule")
	say("Unsteady", record.Unsteady, "Azure shows a different value after every PUT, so putless sends one in each sync period. The paths: %s")
	return reason, strings.Join(sentences, ". ")
}
