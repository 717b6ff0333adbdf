package ownership

import (
	"testing"
	"time"

	"github.com/putless/putless/pkg/drift"
)

func TestStrength(t *testing.T) {
	for name, c := range map[string]struct {
		evidence Evidence
		want     Strength
	}{
		"a new object":                 {Evidence{}, None},
		"an accepted PUT":              {Evidence{Record: drift.Record{Sequence: 1, Written: true}}, Owner},
		"an heir, still stalled":       {Evidence{Record: drift.Record{Sequence: 1, Written: true}, Duplicate: true}, Owner},
		"a PUT in flight":              {Evidence{Record: drift.Record{Sequence: 1, Write: &drift.Write{Stage: drift.StageSent}}}, Writing},
		"only refused PUTs":            {Evidence{Record: drift.Record{Sequence: 1}, HasFinalizer: true}, None},
		"replaced":                     {Evidence{Synced: true}, Status},
		"a lost key, and not Ready":    {Evidence{HasFinalizer: true}, Finalizer},
		"a duplicate with a finalizer": {Evidence{HasFinalizer: true, Duplicate: true}, None},
	} {
		if got := c.evidence.Strength(); got != c.want {
			t.Errorf("%s has the strength %d, want %d", name, got, c.want)
		}
	}
}

func TestBeats(t *testing.T) {
	early, late := time.Unix(1, 0), time.Unix(2, 0)
	for name, c := range map[string]struct{ winner, loser Claim }{
		"a record over an older finalizer": {Claim{Strength: Owner, Created: late}, Claim{Strength: Finalizer, Created: early}},
		"status over an older finalizer":   {Claim{Strength: Status, Created: late}, Claim{Strength: Finalizer, Created: early}},
		"the older owner":                  {Claim{Strength: Owner, Created: early}, Claim{Strength: Owner, Created: late}},
		"the lower UID":                    {Claim{Strength: Owner, UID: "a"}, Claim{Strength: Owner, UID: "b"}},
		"the heir":                         {Claim{Strength: Owner, Created: late}, Claim{Strength: Owner, Created: early, Deleting: true}},
		"the older finalizer, if deleting": {Claim{Strength: Finalizer, Created: early, Deleting: true}, Claim{Strength: Finalizer, Created: late}},
	} {
		if !c.winner.Beats(c.loser) || c.loser.Beats(c.winner) {
			t.Errorf("%s should win", name)
		}
	}
	if (Claim{Created: early}).Beats(Claim{Created: late}) {
		t.Error("age alone is no claim")
	}
}
