package drift

import (
	"encoding/json"
	"slices"
	"strings"

	"github.com/putless/putless/pkg/fingerprint"
)

const (
	// maxDifferences and the path limits keep a record small whatever the body.
	maxDifferences = 100
	maxPaths       = 20
	maxPathBytes   = 200
	// furtherPaths stands for the differences past the limit, taken together.
	furtherPaths = "..."
)

// takeBaseline records the first settled body after our write, if that body reflects the write.
// Someone may have edited in between, and a baseline taken on trust would bless their edit for good.
func (in *Input) takeBaseline() (Decision, error) {
	unmet, err := in.Request.differences(in.Observed.Body)
	if err != nil {
		return Decision{}, err
	}
	if in.Record.unattended(in.Now) {
		// The check below sees declared values only. Over so long, any other may have been edited.
		in.Record.Suspect = digestsOf(unmet)
		return in.put(ReasonConfirm, nil)
	}
	doubtful := without(unmet, slices.Concat(digestsOf(in.Record.Known), in.Record.Write.Shown, in.Record.Suspect))
	doubtful = slices.DeleteFunc(doubtful, func(d difference) bool { return d.withheld })
	if len(doubtful) == 0 {
		return in.record(ReasonRecorded, unmet)
	}
	if left := in.staleWindow() - in.sinceWrite(); left > 0 && !in.hurried {
		return wait(ReasonReadLag, min(left, in.recheckAfter(in.sinceWrite()))), nil
	}

	if len(in.Record.Suspect) > 0 {
		// The values differ after every PUT. Backing off makes this, at worst, an operator that always PUTs.
		decision := in.backOff(ReasonConfirm)
		decision.Paths, decision.Record.Suspect = pathsOf(doubtful), digestsOf(unmet)
		return decision, nil
	}
	in.Record.Suspect = digestsOf(unmet)
	return in.put(ReasonConfirm, pathsOf(doubtful))
}

func (in *Input) record(reason Reason, known []difference) (Decision, error) {
	baseline, err := in.Request.Baseline(in.Observed.Body)
	if err != nil {
		return Decision{}, err
	}
	record := in.Request.vouch(in.Record)
	record.Hash, record.Snapshot, record.Recorded, record.Known = baseline.Hash, baseline.Snapshot, in.Now, nil
	for _, d := range known {
		record.Known = append(record.Known, d.Difference)
	}
	return Decision{Action: Skip, Reason: reason, After: in.MaxAge, Record: &record}, nil
}

type difference struct {
	Difference
	// withheld marks a secret that Azure leaves out or masks, as it should.
	withheld bool
}

// differences lists the declared values that a body does not show.
func (r *Request) differences(body []byte) ([]difference, error) {
	changes, err := r.mask().Unmet(body)
	if err != nil {
		return nil, unreadable(err)
	}
	all := make([]difference, len(changes))
	for i, change := range changes {
		all[i] = difference{
			Difference: Difference{Path: truncate(change.Path), Digest: r.changeDigest(change)},
			withheld:   r.Secret(change.Path) && change.Old != nil && isMasked(change.New),
		}
	}
	if len(all) > maxDifferences {
		rest := r.key.Digest("differences", digestsOf(all[maxDifferences:])...)
		all = append(all[:maxDifferences], difference{Difference: Difference{Path: furtherPaths, Digest: rest}})
	}
	return all, nil
}

func (r *Request) changeDigest(change fingerprint.Change) string {
	values, _ := json.Marshal([]any{change.Old, change.New}) // They were decoded from JSON.
	return r.key.Digest("difference", change.Path, string(values))
}

// isMasked tells a placeholder from a secret that Azure does return, which must match like any other value.
func isMasked(value any) bool {
	text, isText := value.(string)
	return value == nil || isText && (strings.Trim(text, "*") == "" || strings.EqualFold(strings.Trim(text, "<>[]"), "redacted"))
}

func without(all []difference, digests []string) []difference {
	return slices.DeleteFunc(slices.Clone(all), func(d difference) bool { return slices.Contains(digests, d.Digest) })
}

func (d Difference) digest() string { return d.Digest }

func digestsOf[D interface{ digest() string }](all []D) []string {
	var digests []string
	for _, d := range all {
		digests = append(digests, d.digest())
	}
	return digests
}

func pathsOf(all []difference) []string {
	var paths []string
	for _, d := range all {
		paths = append(paths, d.Path)
	}
	return slices.Compact(paths)
}

func firstPaths(paths []string) []string {
	var first []string
	for _, path := range paths[:min(len(paths), maxPaths)] {
		first = append(first, truncate(path))
	}
	return first
}

func truncate(text string) string {
	if len(text) <= maxPathBytes {
		return text
	}
	return strings.ToValidUTF8(text[:maxPathBytes], "") + "..."
}
