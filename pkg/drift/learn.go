package drift

import (
	"slices"
	"time"
)

const (
	// retestAfter is how long what is learned is trusted without a PUT.
	retestAfter = 7 * 24 * time.Hour
	// streakToLearn is at how many syncs in a row a field must move, if it could be the only sign of a hidden change or a reply has left it out.
	streakToLearn = 3
)

// moves lists the fields that differ from the baseline. Without learning or a snapshot there are none.
func (f *facts) moves() []move {
	if f.lazy.moves == nil {
		f.lazy.moves = new([]move)
		if baseline, err := f.snapshot(); err == nil && f.Learn && !f.lacksParts() {
			*f.lazy.moves = f.movesSince(baseline)
		}
	}
	return *f.lazy.moves
}

func (f *facts) movesSince(earlier []byte) []move {
	before, err := f.Request.mask().Fields(earlier)
	if err != nil {
		return nil
	}
	now, err := f.Request.mask().Fields(f.Observed.Body)
	if err != nil {
		return nil // The hash has reported it.
	}
	return movesBetween(before, now)
}

// fieldOf returns the zero Field if nothing is known about the move.
func (f *facts) fieldOf(m move) Field {
	for _, field := range f.Record.Fields {
		if field.covers(m) {
			return field
		}
	}
	return Field{}
}

func (f *facts) allMoves(are func(Field) bool) bool {
	some := slices.ContainsFunc(f.moves(), func(m move) bool { return are(f.fieldOf(m)) })
	//safeguard:every-move-must-be-learned
	others := slices.ContainsFunc(f.moves(), func(m move) bool { return !are(f.fieldOf(m)) })
	return some && !others
}

// mayBeOnlySign reports whether a change of the field could be the only visible sign that someone has set a new password,
// or has deleted and recreated the resource.
func (f *facts) mayBeOnlySign(field Field, known []Difference) bool {
	//safeguard:care-with-a-write-only-value
	hidesValues := len(known) > 0
	return hidesValues || f.marksIncarnation(field.Path)
}

// needsStreak reports whether two misses are too little proof, so that the field must also keep moving.
func (f *facts) needsStreak(field Field, known []Difference) bool {
	return field.Omitted || f.mayBeOnlySign(field, known)
}

// learnedAtBaseline returns the fields once a repair has given the new baseline.
func (f *facts) learnedAtBaseline(known []Difference) []Field {
	if f.lacksParts() {
		return withoutTrials(f.Record.Fields) // Values that were not read would all look as if they had not been put back.
	}
	fields := slices.Clone(f.Request.judged(f.Record.Fields, f.Observed.Body, f.Request.judgeByBaseline))
	for i, field := range fields {
		if !field.Learned && field.Misses > 0 && !f.needsStreak(field, known) {
			//safeguard:two-misses
			fields[i].Learned = field.Misses >= missesToLearn
		}
	}
	return fields
}

// lookAgainAfter is when to check that the reads after a repair were not stale, or zero. With a short period, the next sync does.
func (in *Input) lookAgainAfter() time.Duration {
	if in.Period < 4*unmovedWindow {
		return 0
	}
	return unmovedWindow
}

// lateRepair notices that the baseline was a stale read: right after it, fields have gone back to their old values.
func lateRepair(f *facts) *Decision {
	if f.lookAgainAfter() == 0 || f.Now.Sub(f.Record.Recorded) > 2*unmovedWindow || len(f.Record.Fields) == 0 {
		return nil
	}
	record, others := f.Record, false
	record.Fields = slices.Clone(record.Fields)
	for _, m := range f.moves() {
		at := slices.IndexFunc(record.Fields, func(field Field) bool { return field.Path == m.path })
		if at >= 0 && f.Request.isPutBack(&record.Fields[at], m.to) {
			record.Fields[at] = Field{Path: m.path, Controlled: true}
		} else {
			others = others || !f.fieldOf(m).Learned
		}
	}
	if slices.EqualFunc(record.Fields, f.Record.Fields, func(a, b Field) bool { return a.Controlled == b.Controlled }) {
		return nil
	}
	if others {
		return &Decision{Action: Wait, Reason: ReasonDrift, After: time.Second, Record: &record}
	}
	f.stamp(&record)
	return f.recorded(ReasonRecorded, record)
}

// learned skips a PUT if repairs have proved that none would put back what has moved.
func learned(f *facts) *Decision {
	proven := func(field Field) bool {
		//safeguard:three-syncs-in-a-row
		keepsMoving := field.Streak+1 >= streakToLearn
		return field.Learned || field.Misses >= missesToLearn && keepsMoving && f.untilRepair() == 0
	}
	//safeguard:learning-itself
	if len(f.Record.Fields) == 0 || !f.allMoves(proven) || len(f.unexplained()) > 0 {
		return nil
	}
	//safeguard:weekly-retest
	if f.retestIsDue() {
		return f.retest()
	}
	if f.allMoves(func(field Field) bool { return field.Learned }) {
		return f.settle()
	}
	return f.learnFromStreak()
}

func (in *Input) retestIsDue() bool { return in.Now.Sub(in.Record.Recorded) >= retestAfter }

// retest PUTs to find out whether what has been learned still holds. If the gate refuses, the decision names what goes untested.
func (f *facts) retest() *Decision {
	if f.refusal() == "" {
		return f.putOnTrial(ReasonRetest, nil)
	}
	if decision := f.hiddenChange(); decision != nil {
		return decision
	}
	var paths []string
	for _, m := range f.moves() {
		paths = append(paths, m.path)
	}
	return f.withheld(ReasonRetest, paths)
}

// learnFromStreak tells a field that moves by itself from the stamp of a write, such as a password reset, by reading twice.
func (f *facts) learnFromStreak() *Decision {
	var stamps []string
	for _, m := range f.moves() {
		//safeguard:second-read-of-a-stamp
		if field := f.fieldOf(m); !field.Learned && field.MovedByPut {
			stamps = append(stamps, m.path)
		}
	}
	if len(stamps) > 0 && f.Earlier.Outcome == Unread {
		return &Decision{Action: Read}
	}
	earlier, _ := f.Earlier.Whole() // A body that cannot be read shows no move.
	restless := f.movesSince(earlier)
	for _, stamp := range stamps {
		if !slices.ContainsFunc(restless, func(m move) bool { return m.path == stamp }) {
			return nil
		}
	}
	decision, record := f.skip(), f.Record
	record.Fields, record.Retry = f.withStreaks(), nil
	for i, field := range record.Fields {
		record.Fields[i].Learned = field.Learned || field.Streak > 0
	}
	decision.Record, decision.Learned = &record, record.NewlyLearned(f.Record)
	return decision
}

// inStreak reports whether the field has a streak that must be reset if the next sync finds it unchanged.
func (f *facts) inStreak(field Field) bool {
	return field.Streak > 0 && !field.Learned && f.needsStreak(field, f.Record.Known)
}

// awaitsQuietSync reports whether a streak must be reset if the next sync finds no change.
func (f *facts) awaitsQuietSync() bool {
	return slices.ContainsFunc(f.Record.Fields, f.inStreak) || orZero(f.Record.Sign).Streak > 0
}

// endedStreaks returns the fields without the streaks of those that have not moved, and whether that is a change that matters.
func (f *facts) endedStreaks() (fields []Field, changed bool) {
	if f.Now.Sub(f.Record.Recorded) < f.Period/2 {
		return f.Record.Fields, false // So early a look is not the next sync.
	}
	fields = slices.Clone(f.Record.Fields)
	for i, field := range fields {
		if f.inStreak(field) && !slices.ContainsFunc(f.moves(), field.covers) {
			fields[i].Streak, changed = 0, true
		}
	}
	return fields, changed
}

// putOnTrial is put for a PUT whose result shows which of the moved fields it controls.
func (f *facts) putOnTrial(reason Reason, paths []string) *Decision {
	decision := f.put(reason, paths)
	switch {
	case decision.Action != Put:
	case !f.Learn:
		decision.Record.Fields = nil
	case !f.Keeps(): // A PUT that carries a field shows nothing about it.
		decision.Record.Fields = f.startTrials()
	}
	return decision
}
