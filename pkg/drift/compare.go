package drift

import "slices"

// compare holds the observed body against the baseline of this same request.
func (in *Input) compare() (Decision, error) {
	request, record := in.Request, in.Record
	hash, err := request.hash(in.Observed.Body)
	if err != nil {
		return Decision{}, err
	}
	unchanged := in.unchanged()
	newRules := record.Rules != request.rules.Digest()
	if hash == record.Hash && !newRules {
		return unchanged, nil
	}

	paths, known := in.changedPaths()
	switch {
	case known && len(paths) > 0, !newRules:
		return in.drifted(paths)
	case !known && hash != record.Hash:
		return in.put(ReasonRulesChanged, nil)
	}
	if paths, err := in.noLongerExcused(); err != nil {
		return Decision{}, err
	} else if len(paths) > 0 {
		return in.put(ReasonRulesChanged, paths)
	}
	record.Hash, record.Rules, record.LastDrift = hash, request.rules.Digest(), record.LastDrift.forgiven()
	unchanged.Record = &record
	return unchanged, nil
}

// changedPaths compares the snapshot with the observed body under today's rules, if there is a snapshot.
func (in *Input) changedPaths() (paths []string, known bool) {
	baseline, err := in.Request.key.OpenSnapshot(in.Record.Snapshot)
	if err != nil {
		return nil, false
	}
	changes, err := in.Request.mask().Diff(baseline, in.Observed.Body)
	for _, change := range changes {
		paths = append(paths, change.Path)
	}
	return paths, err == nil
}

// noLongerExcused lists the declared values that the baseline got away without, under a rule that is now gone.
func (in *Input) noLongerExcused() ([]string, error) {
	unmet, err := in.Request.differences(in.Observed.Body)
	// New rules can change digests and indexes, so known differences go by their paths alone.
	return pathsOf(slices.DeleteFunc(unmet, func(d difference) bool {
		return slices.ContainsFunc(in.Record.Known, func(known Difference) bool {
			return known.Path == furtherPaths || anyIndex(known.Path) == anyIndex(d.Path)
		})
	})), err
}

// drifted repairs at most once a period, so that a fight with another writer stays cheap.
func (in *Input) drifted(paths []string) (Decision, error) {
	if last := in.Record.LastDrift; last != nil {
		// The next sync may come a tenth early, and still be the one of the next period.
		if left := in.Period - in.Now.Sub(last.Time); left > in.Period/10 {
			return Decision{Action: Wait, Reason: ReasonDrift, Paths: paths, After: left}, nil
		}
	}
	in.Record.LastDrift = in.nextDrift(firstPaths(paths))
	decision, err := in.put(ReasonDrift, paths)
	decision.Drift = in.Record.LastDrift
	return decision, err
}
