package drift

import (
	"bytes"
	"hash/maphash"
	"slices"
	"strings"
	"time"

	"github.com/putless/putless/pkg/fingerprint"
	"github.com/putless/putless/pkg/internal/textutil"
)

// Evidence is what a sync has seen of an outside change, for telling who made it. It decides nothing.
type Evidence struct {
	// Since is the time of the baseline, if there is one.
	Since time.Time
	// Changes lead to what Azure has. Their values may be secrets. Without a snapshot there are none.
	Changes []fingerprint.Change
	// Deleted says that the resource is gone.
	Deleted bool
	// By is who made the change as far as the record and systemData show, or "". Written is when, or the zero time.
	By      string
	Written time.Time
}

// Actor returns a name from Azure as it is fit to store and to show: one line, of bounded length.
func Actor(name string) string {
	if name = strings.TrimSpace(name); strings.EqualFold(name, "Unknown") || strings.EqualFold(name, "Unspecified") {
		return ""
	}
	return truncate(textutil.Escape(name))
}

func (f *facts) evidence(paths []string) *Evidence {
	evidence := &Evidence{Since: f.Record.Recorded, Deleted: f.Observed.Outcome == Missing}
	if f.Observed.Outcome == Found {
		f.changedPaths()
		evidence.Changes = f.lazy.changes
		evidence.By, evidence.Written = f.lastWriter()
	}
	// The last writer did not make the part of a drift that was reported before.
	if last, first := f.Record.LastDrift, firstPaths(paths); f.Record.Unrepaired() {
		stillThere := slices.ContainsFunc(last.Paths, func(path string) bool { return slices.Contains(first, path) })
		rewritten := evidence.Written.After(last.Time) && evidence.By != last.By
		if len(first) > 0 && slices.Equal(last.Paths, first) && !rewritten {
			evidence.By, evidence.Written = last.By, zeroTime
		} else if stillThere && last.By != evidence.By {
			evidence.By, evidence.Written = "", zeroTime
		}
	}
	return evidence
}

// unmetEvidence is for a resource that has no baseline: the changes lead from the declared values at the paths.
func (in *Input) unmetEvidence(body []byte, paths []string) *Evidence {
	unmet, _ := in.Request.mask().Unmet(body) // The decision has parsed the body.
	return &Evidence{Changes: slices.DeleteFunc(unmet, func(change fingerprint.Change) bool { return !slices.Contains(paths, change.Path) })}
}

// lastWriter returns systemData.lastModifiedBy, if that has changed since the baseline. An unchanged name says nothing:
// a service that changes a resource by itself may not update it, and neither does a write of a child.
func (f *facts) lastWriter() (name string, written time.Time) {
	name = textAt(f.Observed.Body, "systemData", "lastModifiedBy")
	if name == "" || f.Request.memo.isHarmless(f.Observed.Body) {
		return "", zeroTime
	}
	baseline, err := f.snapshot()
	if err != nil || strings.EqualFold(name, textAt(baseline, "systemData", "lastModifiedBy")) {
		return "", zeroTime
	}
	// If the baseline was a stale read, the name that has appeared since is ours.
	if written = lastModifiedAt(f.Observed.Body); written.Before(f.Record.Recorded) {
		return "", zeroTime
	}
	// A write from more than a period ago did not cause the drift, or an earlier sync would have found it. The memo says
	// the same, but a restart loses it, and putless diff has none.
	if period := max(f.Period, DefaultPeriod); f.Now.Sub(written) > period+period/4 {
		return "", zeroTime
	}
	return Actor(name), written
}

// lastModifiedAt is the zero time if the body does not say. Some providers leave out the zone, and mean UTC.
func lastModifiedAt(body []byte) time.Time {
	text := textAt(body, "systemData", "lastModifiedAt")
	at, err := time.Parse(time.RFC3339, text)
	if err != nil {
		at, _ = time.Parse(time.RFC3339, text+"Z")
	}
	return at
}

// lastWrite tells one write of a resource from another. It is zero if the body does not say when that was.
func lastWrite(body []byte) uint64 {
	if !bytes.Contains(body, []byte(`"lastModifiedAt"`)) { // Most bodies are spared the parsing.
		return 0
	}
	if at := textAt(body, "systemData", "lastModifiedAt"); at != "" {
		return maphash.String(memoSeed, at)
	}
	return 0
}

// isHarmless reports whether the body's last write is one after which the resource was still found unchanged.
func (m *Memo) isHarmless(body []byte) bool {
	return m != nil && m.harmless != 0 && m.harmless == lastWrite(body)
}
