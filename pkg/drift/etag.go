package drift

import (
	"bytes"
	"cmp"
	"slices"
	"strings"
)

// ReasonETagMoved means that someone has written the resource, and may have changed a value that no GET shows.
const ReasonETagMoved Reason = "ETagMoved"

// streakWithoutProof is at how many syncs in a row an etag must move if it stands still between two reads. Fewer could be
// someone who keeps setting a password.
const streakWithoutProof = 10

// Sign is the baseline's etag, which is the one sign of a change to a value that no GET shows.
type Sign struct {
	// ETag is a digest.
	ETag string `json:"etag"`
	// InHeader says that the body has none, so that no list shows it.
	InHeader bool `json:"inHeader,omitempty"`
	// Streak counts the latest syncs in a row at which it had moved.
	Streak int `json:"streak,omitempty"`
	// Restless says that it moves by itself. That holds until the next PUT.
	Restless bool `json:"restless,omitempty"`
}

// ETag returns that of a resource which was found, or "". It may have to parse the body.
func (o Observation) ETag() string {
	if o.Tagged == nil {
		return ""
	}
	return o.Tagged.ETag()
}

func etagIn(body []byte) string {
	if !bytes.Contains(body, []byte(`tag"`)) && !bytes.Contains(body, []byte(`Tag"`)) { // Most bodies that have none are spared the parsing.
		return ""
	}
	return cmp.Or(textAt(body, "etag"), textAt(body, "properties", "etag"))
}

// etagDigest evens out the quoting, and is "" for no etag.
func (r *Request) etagDigest(etag string) string {
	if etag = strings.Trim(strings.TrimPrefix(etag, "W/"), `"`); etag == "" {
		return ""
	}
	return r.key.Digest("etag", etag)
}

// signOf prefers the body's etag, which lists and snapshots have too.
func (r *Request) signOf(observed Observation) Sign {
	if etag := r.etagDigest(etagIn(observed.Body)); etag != "" {
		return Sign{ETag: etag}
	}
	return Sign{ETag: r.etagDigest(observed.ETag()), InHeader: true}
}

// sign returns Record.Sign for a baseline.
func (f *facts) sign(record Record) *Sign {
	if !record.hides() {
		return nil
	}
	sign := f.Request.signOf(f.Observed)
	if sign.Streak = orZero(record.Sign).Streak; sign.ETag == "" {
		return nil
	}
	return &sign
}

// etagHasMoved is false where the etag is not watched.
func (in *Input) etagHasMoved() bool {
	if in.Record.Sign == nil || in.IgnoresETag {
		return false
	}
	now := in.Request.signOf(in.Observed).ETag
	//safeguard:etag-is-a-sign
	return now != "" && now != in.Record.Sign.ETag
}

// hiddenChange returns nil unless the etag calls for a PUT, or has just proved to move by itself.
func (f *facts) hiddenChange() *Decision {
	if !f.etagHasMoved() {
		return nil
	}
	sign, last := *f.Record.Sign, orZero(f.Record.LastPut)
	if sign.Restless && f.Learn {
		if !f.retestIsDue() || f.barred() {
			return nil // The status names the values that are not watched.
		}
		return f.put(ReasonRetest, nil)
	}
	if !f.retrying() {
		if left := f.Period - f.Now.Sub(last.Time); last.Reason == ReasonETagMoved && left > f.Period/10 && !f.barred() {
			return wait(ReasonNotDue, f.untilDue(left))
		}
		sign.Streak++
	}
	if f.Learn && !f.retrying() {
		if f.Earlier.Outcome == Unread {
			return &Decision{Action: Read}
		}
		// While it moves between two reads, either someone is still writing or it does so by itself. The next syncs tell which.
		earlier := f.Request.signOf(f.Earlier).ETag
		moving := earlier != sign.ETag && earlier != f.Request.signOf(f.Observed).ETag
		if sign.Restless = sign.Streak >= streakWithoutProof || moving && sign.Streak >= streakToLearn; sign.Restless || moving {
			decision, record := f.skip(), f.Record
			record.Sign, decision.Record = &sign, &record
			return decision
		}
	}
	decision := f.put(ReasonETagMoved, f.Record.knownPaths(func(d Difference) bool { return d.Hidden }))
	if decision.Action == Put {
		decision.Record.Sign = &sign
	}
	return decision
}

// steadied returns the sign without its streak, once a sync has found the etag where it was.
func (f *facts) steadied() (_ *Sign, changed bool) {
	sign := f.Record.Sign
	if sign == nil || sign.Streak == 0 || f.etagHasMoved() || f.Now.Sub(f.Record.Recorded) < f.Period/2 {
		return sign, false
	}
	return &Sign{ETag: sign.ETag, InHeader: sign.InHeader}, true
}

// hides reports whether the request holds a value that no GET shows.
func (r *Record) hides() bool {
	return slices.ContainsFunc(r.Known, func(d Difference) bool { return d.Hidden })
}

// UnwatchedValues lists the write-only values at which a change would go unseen, for want of an etag that shows it.
func (r *Record) UnwatchedValues() []string {
	if r.Sign != nil && !r.Sign.Restless {
		return nil
	}
	return r.knownPaths(func(d Difference) bool { return d.Hidden && !d.NotShown && !d.NotApplied })
}
